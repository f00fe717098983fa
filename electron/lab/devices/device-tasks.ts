import { Device, listDevices, type DeviceInfo } from '../../../native/ggml/device.ts';
import { openRuntime, type Runtime } from '../../../native/ggml/runtime.ts';
import { at } from '../../../native/numbers.ts';
import { selfTest } from '../../../native/train/self-test.ts';
import type { Compute, DeviceDescription } from './compute.ts';
import { hostMemory } from './host-memory.ts';

async function findDevice({ useGpu }: Compute): Promise<{ runtime: Runtime; info: DeviceInfo }> {
  const runtime = await openRuntime({ useGpu });
  const devices = listDevices(runtime);
  return { runtime, info: at(devices, useGpu ? 0 : devices.length - 1) };
}

export async function openDevice(compute: Compute): Promise<Device> {
  const { runtime, info } = await findDevice(compute);
  return new Device(runtime, info, { portable: compute.portable });
}

export async function describeDevice(compute: Compute): Promise<DeviceDescription> {
  const { backend, name, totalBytes } = (await findDevice(compute)).info;
  return { backend, name, memoryBytes: backend === 'cpu' ? hostMemory().totalBytes : totalBytes };
}

export async function testDevice(compute: Compute) {
  using device = await openDevice(compute);
  return await selfTest(await openRuntime(compute), device);
}
