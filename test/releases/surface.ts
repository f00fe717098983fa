// What programs can ask of this version, a line each.
import { isContractProcedure } from '@orpc/contract';
import { z } from 'zod';
import { contract } from '../../electron/api/contract.ts';
import { createProgram } from '../../electron/cli/program.ts';

function commandLines(command, words) {
  const flags = command.options.flatMap(({ long, short, argChoices = [] }) =>
    [long, short].filter(Boolean).flatMap((flag) => [flag, ...argChoices.map((choice) => `${flag} ${choice}`)]),
  );
  return [
    words,
    ...flags.map((flag) => `${words} ${flag}`),
    ...command.commands.flatMap((inner) =>
      [inner.name(), ...inner.aliases()].flatMap((name) => commandLines(inner, `${words} ${name}`)),
    ),
  ];
}

const fieldsOf = ({ properties = {}, anyOf = [], oneOf = [], allOf = [] }) => [
  ...Object.keys(properties),
  ...[...anyOf, ...oneOf, ...allOf].flatMap(fieldsOf),
];

function routeLines(node, route) {
  if (!isContractProcedure(node))
    return Object.entries(node).flatMap(([name, inner]) => routeLines(inner, `${route}/${name}`));
  const { inputSchema } = node['~orpc'];
  const fields = inputSchema ? fieldsOf(z.toJSONSchema(inputSchema, { io: 'input', unrepresentable: 'any' })) : [];
  return [route, ...fields.map((field) => `${route} ${field}`)];
}

/** One line for each command, flag, route and field. */
export const surface = () => [
  ...new Set([...commandLines(createProgram({ api: {} }), 'whetstone'), ...routeLines(contract, '')]),
];
