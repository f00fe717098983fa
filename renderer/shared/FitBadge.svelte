<script lang="ts">
  import type { Library } from '../../electron/api/contract.ts';

  type Fit = Library['models'][number]['fit'];

  const BADGES: Readonly<Record<Fit, readonly [text: string, tone: string]>> = {
    trains: ['Trains here', 'good'],
    tight: ['Tight fit', 'warn'],
    'chat-only': ['Chat only', ''],
    'too-large': ['Too large', 'bad'],
  };

  const { fit, trainable = true }: { fit: Fit; trainable?: boolean } = $props();
  const [text, tone] = $derived(BADGES[trainable || fit === 'too-large' ? fit : 'chat-only']);
</script>

<span class="badge {tone}">{text}</span>
