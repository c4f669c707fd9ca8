package io.millrace.fleet.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.Replayable;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.rejects.JobInput;
import io.millrace.spec.Redaction;
import io.millrace.spec.SpecException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The specs of the stream and the jobs whose rejects a replay would read. A reject is replayed by
 * the spec of the one that rejected it, since another's may read the same bytes as other values.
 *
 * @param all the stream first, and then the latest job
 * @param sources see {@link JobInput#source}
 */
public record Rejecters(List<StoredSpec> all, Map<PipelineId, Long> sources) {
  private static final List<String> READING =
      List.of("/spec/dataSchema", "/spec/ioConfig/inputFormat", "/spec/ioConfig/sink");

  /** The catalog has the specs that the fleet has forgotten. */
  public static Rejecters of(Catalog catalog, Specs specs) {
    Replayable replayable = new Replayable(catalog);
    Map<PipelineId, Long> sources = new HashMap<>();
    for (RejectFile file : catalog.rejects().files()) {
      if (!replayable.inputs(file).isEmpty()) {
        sources.put(id(catalog.datasource(), file.whose()), file.whose().source());
      }
    }
    return new Rejecters(
        sources.keySet().stream()
            .flatMap(
                id -> Optional.ofNullable(specs.known(id)).or(() -> recall(catalog, id)).stream())
            .sorted(
                Comparator.comparing((StoredSpec each) -> each.id().isJob())
                    .thenComparing(StoredSpec::time, Comparator.reverseOrder()))
            .toList(),
        sources);
  }

  /** A scheduled pull's rejects are its stream's. */
  public static PipelineId id(String datasource, RejectFile.Rejecter rejecter) {
    PipelineId id = new PipelineId(datasource, rejecter.job());
    return id.isPull() ? PipelineId.stream(datasource) : id;
  }

  /** A spec as the catalog has it, without its secrets. */
  public static Optional<StoredSpec> recall(Catalog catalog, PipelineId id) {
    String base = Path.of("").toAbsolutePath().toString();
    if (!id.isJob()) {
      return Streams.findLast(catalog.specs().stream())
          .map(
              last ->
                  new StreamSpec(
                      id, last.spec(), base, last.time(), StreamSpec.SUSPENDED, null, false));
    }
    return catalog
        .rejects()
        .load(id.job())
        .flatMap(
            load ->
                Optional.ofNullable(load.spec())
                    .map(
                        spec ->
                            new JobSpec.Batch(
                                id, spec, base, load.time(), List.of(), null, false)));
  }

  /** Whether reading events by a recalled spec would take a secret that it lacks. */
  public static boolean lacksSecrets(StoredSpec recalled) {
    return reading(recalled).toString().contains(Redaction.HIDDEN);
  }

  /**
   * Those whose spec a mended one takes the place of: each that has its input, and each with the
   * same spec as one of those. A job's spec with an input that is new to the datasource mends them
   * all, provided that they have one spec.
   */
  public List<StoredSpec> mendedBy(StoredSpec mended, Collection<StoredSpec> known) {
    Set<List<JsonNode>> readings =
        all.stream()
            .filter(each -> sharesInput(each, mended))
            .map(Rejecters::reading)
            .collect(Collectors.toSet());
    if (!readings.isEmpty()
        || !mended.id().isJob()
        || known.stream().anyMatch(each -> !each.id().isReplay() && sharesInput(each, mended))) {
      return all.stream().filter(each -> readings.contains(reading(each))).toList();
    }
    if (all.stream().map(Rejecters::reading).distinct().count() > 1) {
      throw new SpecException(
          "ioConfig",
          "the rejects are those of %s, whose specs differ; give the mended spec the input of the one that it mends"
              .formatted(names(all)));
    }
    return all;
  }

  /** A warning, if the mended spec leaves some rejects to other specs. */
  public Optional<String> passedOver(List<StoredSpec> mended) {
    List<StoredSpec> others =
        all.stream().filter(Predicate.not(Set.copyOf(mended)::contains)).toList();
    return others.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "this spec does not mend %s, whose rejects are read as before"
                .formatted(names(others)));
  }

  private static String names(List<StoredSpec> some) {
    return some.stream()
            .limit(3)
            .map(each -> each.id().isJob() ? "the job " + each.id().job() : "the stream")
            .collect(Collectors.joining(" and "))
        + (some.size() > 3 ? " and " + (some.size() - 3) + " more" : "");
  }

  private boolean sharesInput(StoredSpec rejecter, StoredSpec mended) {
    if (!rejecter.id().isJob() || !mended.id().isJob()) {
      return rejecter.id().equals(mended.id());
    }
    String input = "/spec/ioConfig/inputSource";
    return rejecter.id().datasource().equals(mended.id().datasource())
        && (rejecter.shown().at(input).equals(mended.shown().at(input))
            || Objects.equals(sources.get(rejecter.id()), JobInput.source(mended)));
  }

  private static List<JsonNode> reading(StoredSpec stored) {
    JsonNode spec = stored.shown();
    return READING.stream().map(spec::at).toList();
  }
}
