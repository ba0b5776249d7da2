import type { IssueSighting, Split } from '../store/postgres/corrections.ts';

/**
 * How to take some jobs out of an issue so that later jobs like them follow: by the symptoms that set them apart if
 * there are any, else by their job names. Jobs that nothing sets apart move alone.
 */
export function planSplit(sightings: IssueSighting[], jobs: string[]): Split {
  const leaving = sightings.filter((sighting) => jobs.includes(sighting.job));
  const staying = sightings.filter((sighting) => !jobs.includes(sighting.job));
  const fingerprints = [...new Set(leaving.map((sighting) => sighting.fingerprint))];
  const ownSymptoms = fingerprints.filter((fingerprint) =>
    staying.every((sighting) => sighting.fingerprint !== fingerprint),
  );
  if (staying.some((sighting) => !fingerprints.includes(sighting.fingerprint))) return { fingerprints };
  if (ownSymptoms.length > 0) return { fingerprints: ownSymptoms };
  const jobNames = [...new Set(leaving.map((sighting) => sighting.jobName))];
  return staying.some((sighting) => !jobNames.includes(sighting.jobName)) ? { jobNames } : { jobs };
}
