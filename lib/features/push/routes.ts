import { createRoute, z } from '@hono/zod-openapi';
import { noteErasure } from '../../core/accounts/erasure-log.ts';
import type { Api } from '../../core/feature.ts';
import { Instant, json, jsonBody, problems } from '../../http/api.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery } from '../../http/paging.ts';
import { iso } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { ports } from '../../platform/user-scope.ts';
import { DEVICES, Device, DeviceRecord, NewDevice, registerDevice, removeDevice } from './devices.ts';
import { publicKeyOf } from './web-push.ts';

const DeviceView = z
  .object({ ...Device.omit({ address: true }).shape, createdAt: Instant })
  .openapi('Device');

const view = (device: Device) => DeviceView.parse({ ...device, createdAt: iso(device.createdAt) });

const setup = createRoute({
  method: 'get',
  path: '/v1/push',
  summary: 'Get what a device needs in order to register',
  responses: {
    200: json(
      "`webPushKey` is a browser's `applicationServerKey`",
      z.object({ platforms: z.array(Device.shape.platform), webPushKey: z.string() }),
    ),
    ...problems,
  },
});

const list = createRoute({
  method: 'get',
  path: '/v1/devices',
  summary: 'List your devices',
  request: { query: pageQuery() },
  responses: { 200: json('By id', pageOf(DeviceView)), ...problems },
});

const register = createRoute({
  method: 'post',
  path: '/v1/devices',
  summary: 'Register a device for push. Doing it again updates it',
  request: { body: jsonBody(NewDevice) },
  responses: { 201: json('The device', DeviceView), ...problems },
});

const remove = createRoute({
  method: 'delete',
  path: '/v1/devices/{id}',
  summary: 'Remove a device, as when signing out',
  request: { params: z.object({ id: z.string().regex(/^\w{1,64}$/, 'is not a device id') }) },
  responses: { 204: { description: 'Removed' }, ...problems },
});

export function addRoutes(api: Api): void {
  api.openapi(setup, async (c) => {
    const { user } = c.var;
    return c.json(
      {
        platforms: ['webpush' as const, ...(ports.mobilePush(user)?.platforms ?? [])],
        webPushKey: await publicKeyOf(user),
      },
      200,
    );
  });

  api.openapi(list, async (c) =>
    c.json(mapPage(await pageOfRecords(c.var.user, DeviceRecord, DEVICES, c.req.valid('query')), view), 200),
  );

  api.openapi(register, async (c) =>
    c.json(view(await registerDevice(c.var.user, c.req.valid('json'))), 201),
  );

  api.openapi(remove, async (c) => {
    const { id } = c.req.valid('param');
    const device = await c.var.user.records.get(DeviceRecord, DEVICES + id);
    if (!device) throw new Fault('not_found', `There is no device "${id}".`);
    await noteErasure(c.var.user);
    await removeDevice(c.var.user, device);
    return c.body(null, 204);
  });
}
