import { mount } from 'svelte';
import './shared/theme.css';
import TrainScreen from './train/TrainScreen.svelte';

mount(TrainScreen, { target: document.body });
