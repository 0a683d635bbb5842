import type { SNSClient, SNSClientConfig } from '@aws-sdk/client-sns';
import { Fault } from '../fault.ts';
import { MobilePlatform, type MobilePush, type Notification } from '../platform.ts';
import { calling, outage } from './aws-errors.ts';

/** SNS refuses a token whose endpoint has other attributes, and names that endpoint only in its message. */
const EXISTING_ENDPOINT = /Endpoint (arn:\S+) already exists/;

/** `applications` holds the ARN of each SNS platform application. Returns undefined if none is set up. */
export function snsPush(
  config: SNSClientConfig,
  applications: Record<MobilePlatform, string | undefined>,
): MobilePush | undefined {
  const platforms = MobilePlatform.options.filter((platform) => applications[platform]);
  if (platforms.length === 0) return undefined;

  let client: SNSClient | undefined;
  const connect = async () => {
    const sdk = await import('@aws-sdk/client-sns');
    client ??= new sdk.SNSClient(config);
    return { sdk, sns: client };
  };

  return {
    platforms,

    async register(platform, Token) {
      const { sdk, sns } = await connect();
      const create = new sdk.CreatePlatformEndpointCommand({
        PlatformApplicationArn: applications[platform],
        Token,
      });
      const { EndpointArn = '' } = await sns.send(create).catch((cause: unknown) => {
        if (!(cause instanceof sdk.InvalidParameterException)) throw outage('SNS', cause);
        const [, existing] = EXISTING_ENDPOINT.exec(cause.message) ?? [];
        if (existing) return { EndpointArn: existing };
        throw new Fault('invalid_request', `token: it is not valid for ${platform}.`, { cause });
      });
      // Registering a token again gives its old endpoint, which may have been disabled.
      await calling(
        'SNS',
        sns.send(
          new sdk.SetEndpointAttributesCommand({ EndpointArn, Attributes: { Enabled: 'true', Token } }),
        ),
      );
      return EndpointArn;
    },

    async unregister(EndpointArn) {
      const { sdk, sns } = await connect();
      await sns.send(new sdk.DeleteEndpointCommand({ EndpointArn })).catch((error: unknown) => {
        if (!(error instanceof sdk.NotFoundException)) throw outage('SNS', error);
      });
    },

    async send(TargetArn, notification) {
      const { sdk, sns } = await connect();
      const MessageAttributes = {
        'AWS.SNS.MOBILE.APNS.COLLAPSE_ID': { DataType: 'String', StringValue: notification.id },
      };
      try {
        await sns.send(
          new sdk.PublishCommand({
            TargetArn,
            MessageStructure: 'json',
            Message: messageFor(notification),
            MessageAttributes,
          }),
        );
        return 'sent';
      } catch (error) {
        // An endpoint that has been deleted has no error of its own.
        const gone =
          error instanceof sdk.NotFoundException ||
          (error instanceof sdk.InvalidParameterException && error.message.includes('TargetArn'));
        if (gone || error instanceof sdk.EndpointDisabledException) return 'dead';
        throw outage('SNS', error);
      }
    },
  };
}

/** Each platform's payload is itself a JSON string, and FCM's is still under the key `GCM`. */
function messageFor({ id, title, body, data }: Notification): string {
  const apns = JSON.stringify({ aps: { alert: { title, body }, sound: 'default' }, ...data });
  const message = { notification: { title, body }, data, android: { notification: { tag: id } } };
  return JSON.stringify({
    default: body,
    APNS: apns,
    APNS_SANDBOX: apns,
    GCM: JSON.stringify({ fcmV1Message: { message } }),
  });
}
