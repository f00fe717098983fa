// The service words its messages for the command line. The window has other names for the same things.

const FLAGS: Readonly<Record<string, string>> = {
  '--max-length': '“Longest row”',
  '--memory-limit': '“Memory limit”',
  '--lr': 'learning rate',
  '--rank': '“Rank”',
  '--alpha': '“Alpha”',
  '--batch': '“Batch”',
  '--epochs': '“Epochs”',
  '--validation': '“Validation share”',
  '--hold-out': '“Held-out share”',
  '--patience': '“Patience”',
  '--seed': '“Seed”',
  '--device cpu': 'the CPU as “Device”',
  '--max-new-tokens': '“Longest reply”',
  '--answer-columns': 'the menus above the columns',
  '--prompt-column and --answer-column': 'the menus above the columns',
  '--encoding': '“Encoding”',
  '--base': 'the menu below',
  '--name': '“Name”',
  '--quant': '“Precision”',
  '--assistant-role': '“The model learns to speak as”',
  '--method cpt': 'a file of plain text alone',
  '--samples': '“Tries a row”',
  '--limit': '“Rows”',
  '--sheet': '“Sheet”',
};

export function forWindow(message: string): string {
  return message
    .replace(/ with --out\b| \(--no-verify[^)]*\)| \("whetstone [^)]*\)|; "whetstone [^;]*(?=\.$)/g, '')
    .replace(new RegExp(`(?<= |^)(?:${Object.keys(FLAGS).join('|')})(?![\\w-])`, 'g'), (flag) => FLAGS[flag] ?? flag);
}
