package io.millrace.fleet.rejects;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.spec.SpecException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The stream and the jobs whose rejects a replay would read. A reject is replayed by the spec of
 * the one that rejected it, since another's may read the same bytes as other values.
 *
 * @param all the stream first, and then the latest job
 */
public record Rejecters(List<StoredSpec> all) {
  private static final List<String> READING =
      List.of("/spec/dataSchema", "/spec/ioConfig/inputFormat", "/spec/ioConfig/sink");

  /** Those of a datasource's rejects before an offset of the topic. */
  public static Rejecters of(Fleet fleet, String datasource, long before) {
    Standing standing = new Standing(fleet);
    Set<PipelineId> ids = new HashSet<>();
    try (RejectLog log = new RejectLog(fleet, datasource, 0, before)) {
      for (Reject reject = log.next(); reject != null; reject = log.next()) {
        if (standing.of(reject, log.offset()) == Standing.State.REPLAYABLE) {
          ids.add(standing.rejecter(reject));
        }
      }
    }
    return new Rejecters(
        ids.stream()
            .map(fleet.specs()::known)
            .filter(Objects::nonNull)
            .sorted(
                Comparator.comparing((StoredSpec each) -> each.id().isJob())
                    .thenComparing(StoredSpec::time, Comparator.reverseOrder()))
            .toList());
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

  private static boolean sharesInput(StoredSpec rejecter, StoredSpec mended) {
    if (!rejecter.id().isJob() || !mended.id().isJob()) {
      return rejecter.id().equals(mended.id());
    }
    String input = "/spec/ioConfig/inputSource";
    return rejecter.id().datasource().equals(mended.id().datasource())
        && rejecter.shown().at(input).equals(mended.shown().at(input));
  }

  private static List<JsonNode> reading(StoredSpec submission) {
    JsonNode spec = submission.shown();
    return READING.stream().map(spec::at).toList();
  }
}
