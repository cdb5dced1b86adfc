// Usage: node ask.mjs USER_ID. Prints three restaurants for a person, and when each is open.
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const protos = fileURLToPath(new URL("../../../protos", import.meta.url));
const definition = loadSync("maitre/v1/prediction_service.proto", {
  includeDirs: [protos],
  defaults: true,
});
const { PredictionService } = grpc.loadPackageDefinition(definition).maitre.v1;

const address = process.env.MAITRE_SERVER || "127.0.0.1:7470";
// With pings, a call to a server that has frozen fails instead of waiting for ever.
const keepalive = { "grpc.keepalive_time_ms": 10_000, "grpc.keepalive_timeout_ms": 20_000 };
const client = new PredictionService(address, grpc.credentials.createInsecure(), keepalive);
const recommend = promisify(client.recommend).bind(client);

// Pings begin only once the server has answered the connection, so calls have a deadline too.
const options = { deadline: Date.now() + 60_000 };

const { recommendations } = await recommend({ userId: process.argv[2], limit: 3 }, options);
const businessIds = recommendations.map((pick) => pick.businessId);
for await (const week of client.batchPredictHours({ businessIds }, options)) {
  console.log(`${week.name}: ${week.openingHours}`);
}
client.close();
