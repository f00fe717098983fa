import { mount } from 'svelte';
import App from './app/App.svelte';
import './shared/theme.css';
import './shared/controls.css';
import './shared/layout.css';

mount(App, { target: document.body });
