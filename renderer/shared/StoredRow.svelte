<script lang="ts">
  import type { RecipeSummary, SetSummary } from '../../electron/api/contract.ts';
  import { moment } from './format.ts';

  interface Props {
    summary: SetSummary | RecipeSummary;
    title: string;
    /** The second column. */
    detail: string;
    statusWords: Readonly<Record<Props['summary']['status'], string>>;
    onOpen: () => void;
  }

  const { summary, title, detail, statusWords, onOpen }: Props = $props();
  const { created, status, headline } = $derived(summary);
</script>

<tr>
  <th scope="row"><button class="link verbatim" onclick={onOpen}>{title}</button></th>
  <td class="verbatim">{detail}</td>
  <td>{created && moment(created)}</td>
  <td class={{ bad: status === 'damaged' || status === 'failed' }}>
    {statusWords[status]}{status === 'damaged' ? '' : `, ${headline}`}
  </td>
</tr>
