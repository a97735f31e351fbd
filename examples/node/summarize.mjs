// node summarize.mjs VIDEO STRIP.jpg [HOST:PORT]
import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import loader from "@grpc/proto-loader";

const [video, stripPath, address = "127.0.0.1:50051"] = process.argv.slice(2);
const proto = fileURLToPath(new URL("../../proto/filmstrip/v1/filmstrip.proto", import.meta.url));
const { FilmstripService } = grpc.loadPackageDefinition(loader.loadSync(proto)).filmstrip.v1;
const client = new FilmstripService(address, grpc.credentials.createInsecure());

async function* requests() {
  yield { options: { video: { uploadName: basename(video) }, frameCount: 5 } };
  for await (const chunk of createReadStream(video, { highWaterMark: 1 << 20 })) yield { chunk };
}

const call = client.Summarize();
Readable.from(requests()).pipe(call);
const strip = [];
for await (const { pick, file } of call) {
  if (pick) console.log(pick.timecode, pick.reasons.join(", "));
  if (file) strip.push(file.data);
}
await writeFile(stripPath, strip);
client.close();
