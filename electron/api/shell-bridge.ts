/** What the desktop shell adds to the page as `window.whetstoneShell`. A browser has none. */
export interface ShellBridge {
  /** Undefined when the user cancels. */
  chooseFile(kind: 'data' | 'model'): Promise<string | undefined>;
  pathOf(file: File): string;
}

/** The page posts this to itself with a port, which the shell hands to the service. */
export type ConnectMessage = 'whetstone:connect';
