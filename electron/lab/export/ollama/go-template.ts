// Writes a layout as the Go template that Ollama renders. Every piece of text is a quoted string, so none is code.
import type { Layout, Turn } from './layout.ts';
import { LOST_IN_MODELFILE } from './modelfile.ts';

function goString(text: string): string {
  const escaped = (character: string): string => `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`;
  return JSON.stringify(Buffer.from(text).toString()).replace(LOST_IN_MODELFILE, escaped);
}

const say = (text: string): string => (text ? `{{- ${goString(text)} }}` : '');
const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
const wrapped = ({ open, close }: Turn): string => `${say(open)}{{- .Content }}${say(close)}`;

function opening({ system, noSystem, tools }: Layout, trainedSystem: string | undefined): string[] {
  const either = (withTools: string | undefined, plain: string): string =>
    withTools === undefined ? say(plain) : `{{- if .Tools }}${say(withTools)}{{ else }}${say(plain)}{{ end }}`;
  return [
    `{{- $system := ${goString(trainedSystem ?? '')} }}{{ $hasSystem := ${trainedSystem !== undefined} }}{{ $first := 0 }}`,
    '{{- $last := 0 }}{{ $lastUser := 0 }}',
    '{{- range $i, $_ := .Messages }}',
    '  {{- $last = $i }}{{ if eq .Role "user" }}{{ $lastUser = $i }}{{ end }}',
    '  {{- if and (eq $i 0) (eq .Role "system") }}{{ $system = .Content }}{{ $hasSystem = true }}{{ $first = 1 }}{{ end }}',
    '{{- end }}',
    '{{- if $hasSystem }}',
    `  ${say(system.open)}{{- $system }}${either(tools?.afterSystem, system.close)}`,
    '{{- else }}',
    `  ${either(tools?.withoutSystem, noSystem)}`,
    '{{- end }}',
    ...(tools
      ? [
          `{{- range $i, $tool := .Tools }}{{ if $i }}${say(tools.between)}{{ end }}{{ json $tool }}{{ end }}`,
          `{{- if .Tools }}${say(tools.after)}{{ end }}`,
        ]
      : []),
  ];
}

/** Ollama offers thinking, and turns it on unasked, exactly when it finds `.Thinking` between two tags. */
const REASONING = '{{- if and .Thinking (gt $i $lastUser) }}<think>\n{{ .Thinking }}\n</think>\n\n{{ end }}';

/** Ollama takes the first text under `if .ToolCalls` for the tag that begins a call. */
const TOOL_CALLS = [
  '{{- if and .Content (len .ToolCalls) }}{{ "\\n" }}{{ end }}',
  '{{- if .ToolCalls }}<tool_call>{{ range $n, $_ := .ToolCalls }}{{ if $n }}\n<tool_call>{{ end }}',
  '{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}',
  '</tool_call>{{ end }}{{ end }}',
];

function turns(layout: Layout, thinks: boolean): string[] {
  const { user, assistant, laterSystem, systemOpensTurn, tools, reply } = layout;
  const prompt =
    thinks && reply.thinking !== reply.plain
      ? `{{- if $.Think }}${say(reply.thinking)}{{ else }}${say(reply.plain)}{{ end }}`
      : say(thinks ? reply.thinking : reply.plain);
  const userOpen = systemOpensTurn
    ? `{{- if not (and $hasSystem (eq $i $first)) }}${say(user.open)}{{ end }}`
    : say(user.open);
  const results = [
    '{{- else if eq .Role "tool" }}',
    `  {{- if $inResults }}{{ "\\n" }}{{ else }}${say(user.open)}{{ end }}{{ $inResults = true }}`,
    `  ${say('<tool_response>\n')}{{ .Content }}${say('\n</tool_response>')}`,
  ];
  return [
    ...(tools ? ['{{- $inResults := false }}'] : []),
    '{{- range $i, $_ := .Messages }}',
    ...indented([
      ...(tools
        ? [`{{- if and $inResults (ne .Role "tool") }}${say(user.close)}{{ $inResults = false }}{{ end }}`]
        : []),
      '{{- if lt $i $first }}',
      '{{- else if eq .Role "system" }}',
      `  ${wrapped(laterSystem)}`,
      ...(tools ? results : []),
      '{{- else if ne .Role "assistant" }}',
      `  ${userOpen}{{- .Content }}${say(user.close)}`,
      '{{- else if eq $i $last }}',
      `  ${prompt}{{- .Content }}`,
      '{{- else }}',
      ...indented([say(assistant.open), ...(thinks ? [REASONING] : []), '{{- .Content }}']),
    ]),
    ...(tools ? TOOL_CALLS : []),
    ...indented([
      `  ${say(assistant.close)}`,
      '{{- end }}',
      '{{- if and (eq $i $last) (ne .Role "assistant") }}',
      ...indented([...(tools ? [`{{- if $inResults }}${say(user.close)}{{ end }}`] : []), prompt]),
      '{{- end }}',
    ]),
    '{{- end }}',
  ];
}

/** A model that does not think gets no way to, since Ollama would take it unasked. */
export const goTemplate = (layout: Layout, system: string | undefined, thinks: boolean): string =>
  [...opening(layout, system), ...turns(layout, thinks)].join('\n');
