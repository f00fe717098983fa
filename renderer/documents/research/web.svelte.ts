import { api } from '../../shared/connection.ts';

/** Whether research may use the web. The workspace keeps it, so a terminal can change it too. */
class Web {
  /** Of the user's SearXNG. Null while the web is off. */
  address = $state<string | null>(null);
  readonly isOn = $derived(this.address !== null);

  async refresh(): Promise<void> {
    this.address = (await api.web.status()).address;
  }

  async turnOn(address: string, signal: AbortSignal): Promise<void> {
    this.address = (await api.web.turnOn({ address }, { signal })).address;
  }

  async turnOff(): Promise<void> {
    this.address = (await api.web.turnOff()).address;
  }
}

export const web = new Web();
