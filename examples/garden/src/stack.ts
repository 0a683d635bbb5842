import { App } from 'aws-cdk-lib';
import { TenantStack } from 'wakeful/cdk';

new TenantStack(new App(), 'Wakeful-garden', {
  tenant: 'garden',
  settings: {
    profile: 'profile',
    features: ['dist/sowing.js'],
    plans: [
      { name: 'free', dailyUsd: 0.25, model: 'claude-haiku-5-5', tools: { deny: ['sowing_time', 'bash'] } },
      { name: 'grower', dailyUsd: 5 },
    ],
    planClaim: 'cognito:groups',
    signIn: { selfSignUp: true },
    budgets: { tenantDailyUsd: 100 },
  },
});
