export interface Bookmark {
  readonly title: string;
  readonly level: number;
  readonly page: number;
}
