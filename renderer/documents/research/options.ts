import type { ToolName, Turn } from '../../../electron/api/contract.ts';

/** Spread over a request, this takes out what another mode would refuse. */
export const NO_OPTIONS = {
  agent: undefined,
  tools: undefined,
  maxSteps: undefined,
  minSteps: undefined,
  maxSeconds: undefined,
  maxNewTokens: undefined,
  window: undefined,
  runs: undefined,
  combine: undefined,
};

/** What is left undefined is as the model was trained, or else as usual. */
export type ResearchOptions = Pick<Turn['request'], keyof typeof NO_OPTIONS>;

export const LOCAL_TOOLS: readonly ToolName[] = ['search', 'open', 'follow', 'code'];
export const WEB_TOOLS: readonly ToolName[] = ['web_search', 'crawl_page'];

export const isLocal = (tool: ToolName): boolean => LOCAL_TOOLS.includes(tool);

/** Undefined if none is left. */
export function usableTools(tools: readonly ToolName[] | undefined, webIsOn: boolean): ToolName[] | undefined {
  const usable = tools?.filter((tool) => webIsOn || isLocal(tool));
  return usable?.length ? usable : undefined;
}

/** Without the choices whose controls are hidden, nor the web tools of a trained model while the web is off. */
export function optionsToSend(
  chosen: ResearchOptions,
  webIsOn: boolean,
  trained: readonly ToolName[] = [],
): ResearchOptions {
  const inPlaceOfTrained =
    webIsOn || trained.every(isLocal) ? undefined : (usableTools(trained, false) ?? [...LOCAL_TOOLS]);
  return {
    ...NO_OPTIONS,
    ...chosen,
    tools: usableTools(chosen.tools, webIsOn) ?? inPlaceOfTrained,
    combine: (chosen.runs ?? 1) > 1 ? chosen.combine : undefined,
  };
}
