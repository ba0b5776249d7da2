import { refuseUnfitDecider } from '../../decide/tiers/decider.ts';
import { loadEmbedder } from '../../models/embedder.ts';
import { embeddingPlace } from '../../models/embedding-files.ts';
import { type Prices, priceOf } from '../../models/prices.ts';
import { probeModel } from '../../models/probe.ts';
import { type ModelSpec, nameOf } from '../../models/providers.ts';
import { loadSettings } from '../settings.ts';
import { checked, ok, problem, type Report, type Result, warning } from './report.ts';

async function checkModel(spec: ModelSpec, prices: Prices | undefined): Promise<Result> {
  const { name } = nameOf(spec);
  const probe = await probeModel(spec).catch((error: Error) => error);
  if (probe instanceof Error) return problem(`${name}: ${probe.message}. Check its key and its address.`);
  const { host, status, isListed } = probe;
  if (status === 401) return problem(`${host} rejects the key for ${name}. Set a valid one.`);
  if (isListed === undefined)
    return warning(
      `${host} gave no list of models (HTTP ${status}), so ${name} and its key are unchecked. Check the address.`,
    );
  if (!isListed) return warning(`${host} does not list ${name}. Check the name.`);
  if (!priceOf(name, prices))
    return warning(
      `${name} has no known price, so it is charged against the caps at a high one. Add it to "prices" in the config file.`,
    );
  return ok(`${name} is served at ${host}.`);
}

async function checkEmbedder(model: string | undefined): Promise<Result> {
  const { folder, missing } = embeddingPlace({ model });
  if (missing[0]) return ok(`It will be fetched from ${new URL(missing[0].url).host} when first needed.`);
  try {
    await (await loadEmbedder({ model })).embed('build failed');
    return ok(`It runs, from ${folder}.`);
  } catch (error) {
    const remedy = folder === model ? 'Name another' : 'Delete that folder, and it is fetched again';
    return problem(`The one in ${folder} does not run: ${(error as Error).message}. ${remedy}.`);
  }
}

/** Only the servers of models that the user has named are asked, and only for their lists. */
export async function* checkModels(): AsyncGenerator<Report> {
  // Its faults are told with the configuration.
  const settings = await loadSettings().catch(() => undefined);
  if (!settings) return;
  const { models, prices, embeddingModel } = settings;
  const named = Object.entries(models).map(([tier, spec]) =>
    checked(`${tier} model`, () => {
      if (tier === 'decider') refuseUnfitDecider(spec);
      return checkModel(spec, prices);
    }),
  );
  yield* named;
  if (named.length === 0)
    yield checked('models', () => ok('None is named, so none is used. CULPRIT_MODELS names them.'));
  yield checked('embedding model', () => checkEmbedder(embeddingModel));
}
