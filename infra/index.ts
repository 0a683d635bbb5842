export type { TenantSettingsInput as TenantSettings } from './tenant-settings.ts';
export { TenantStack, type TenantStackProps } from './tenant-stack.ts';
