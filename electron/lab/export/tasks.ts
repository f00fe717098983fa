export const EXPORT_TASKS = {
  exportGguf: async () => (await import('./gguf-task.ts')).exportGguf,
  exportOllama: async () => (await import('./gguf-task.ts')).exportOllama,
  exportSafetensors: async () => (await import('./safetensors-task.ts')).exportSafetensors,
  exportPeft: async () => (await import('./peft-task.ts')).exportPeft,
  writeJobData: async () => (await import('../cluster/write-task.ts')).writeJobData,
  checkExport: async () => (await import('./check-task.ts')).checkExport,
};
