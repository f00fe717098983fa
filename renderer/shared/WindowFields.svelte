<script lang="ts">
  import type { WindowOptions } from '../../electron/api/contract.ts';

  /** What is left undefined, the planner decides. */
  const { options = $bindable() }: { options: WindowOptions } = $props();
</script>

<div class="row">
  <label class="field grow" title="How the model reads past the length that it was trained on">
    Extension
    <select bind:value={() => options.extend ?? '', (extend) => (options.extend = extend || undefined)}>
      <option value="">Automatic</option>
      <option value="none">None</option>
      <option value="yarn">YaRN</option>
      <option value="dca">Dual chunk attention</option>
    </select>
  </label>
  <label class="field grow" title="Reads long texts faster, by skipping most of the attention">
    Sparse prefill
    <select bind:value={() => options.sparse ?? '', (sparse) => (options.sparse = sparse === '' ? undefined : sparse)}>
      <option value="">Automatic</option>
      <option value={true}>On</option>
      <option value={false}>Off</option>
    </select>
  </label>
  <label class="field grow" title="Fewer bits hold more tokens, less exactly">
    Cache
    <select bind:value={() => options.kvType ?? '', (kvType) => (options.kvType = kvType || undefined)}>
      <option value="">Automatic</option>
      <option value="f16">F16</option>
      <option value="q8_0">Q8_0</option>
      <option value="q4_0">Q4_0</option>
    </select>
  </label>
</div>
