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
const client = new PredictionService(address, grpc.credentials.createInsecure());
const recommend = promisify(client.recommend).bind(client);

const { recommendations } = await recommend({ userId: process.argv[2], limit: 3 });
const businessIds = recommendations.map((pick) => pick.businessId);
for await (const week of client.batchPredictHours({ businessIds })) {
  console.log(`${week.name}: ${week.openingHours}`);
}
client.close();
