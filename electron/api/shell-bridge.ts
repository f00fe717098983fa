export type Screen =
  | 'wizard'
  | 'runs'
  | 'models'
  | 'chat'
  | 'evaluate'
  | 'merge'
  | 'documents'
  | 'context'
  | 'questions'
  | 'recipes'
  | 'serving';

export type FileKind = 'data' | 'model' | 'folder' | 'merge' | 'recipe' | 'documents' | 'document-folders';

/** From the menu, the Dock or a notification. */
export type MenuCommand =
  | { readonly kind: 'new' }
  | { readonly kind: 'go'; readonly screen: Screen; readonly run?: string }
  | { readonly kind: 'thread'; readonly library: string; readonly thread: string }
  | { readonly kind: 'test'; readonly test: string }
  /** An empty name asks for a new one. */
  | { readonly kind: 'set'; readonly set: string }
  | { readonly kind: 'recipe'; readonly recipe: string }
  | { readonly kind: 'open'; readonly paths: readonly string[]; readonly as?: FileKind };

/** What the desktop shell adds to the page as `window.whetstoneShell`. A browser has none. */
export interface ShellBridge {
  /** The page reaches up behind the window's buttons. */
  readonly hasInsetTitleBar: boolean;
  /** None when the user cancels. Only documents can be several. */
  chooseFiles(kind: FileKind): Promise<string[]>;
  /** Asks where to put a new file or folder. */
  chooseTarget(suggestedName: string): Promise<string | undefined>;
  /** Shows a file in the file manager. */
  reveal(path: string): void;
  pathOf(file: File): string;
  /** Gives the function that unsubscribes. */
  onCommand(listener: (command: MenuCommand) => void): () => void;
}

/** The page posts this to itself with a port, which the shell hands to the service. */
export type ConnectMessage = 'whetstone:connect';
