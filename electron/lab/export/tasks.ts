export const EXPORT_TASKS = {
  exportPeft: async () => (await import('./peft-task.ts')).exportPeft,
};
