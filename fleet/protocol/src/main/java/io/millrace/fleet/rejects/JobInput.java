package io.millrace.fleet.rejects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.Load;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.pipeline.Source;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** What a catalog keeps of a job's spec. */
public final class JobInput {
  private static final String SOURCE = "/spec/ioConfig/inputSource";
  private static final int MAX_INLINE_DATA = 4 << 10;

  /** A commit must fit one record. A job with more files is still known by its source. */
  private static final int MAX_FILES = 100_000;

  private JobInput() {}

  /** {@code inputs} are the names of its splits. */
  public static Load.Plan plan(StoredSpec job, Source source, Collection<String> inputs) {
    boolean onlyItsOwn =
        source.parts().stream().allMatch(part -> job.id().datasource().equals(part.datasource()));
    List<String> names =
        Stream.concat(Stream.of(""), inputs.stream().distinct().limit(MAX_FILES)).toList();
    return new Load.Plan(source(job), onlyItsOwn ? Inputs.NONE : Inputs.ofFiles(names), kept(job));
  }

  /** Is the same for two jobs that name the same input. It is part of the format. */
  public static long source(StoredSpec job) {
    if (job instanceof JobSpec.Batch batch && !batch.files().isEmpty()) {
      return Inputs.hash(batch.files().toString());
    }
    JsonNode spec = job.shown();
    return Inputs.hash(
        canonical(spec.at(SOURCE).isMissingNode() ? spec.at("/spec/ioConfig") : spec.at(SOURCE)));
  }

  /** The spec without its secrets, and without events. */
  private static String kept(StoredSpec job) {
    JsonNode spec = job.shown();
    for (JsonNode inline : spec.at(SOURCE).findParents("data")) {
      if (inline.path("data").asText().length() > MAX_INLINE_DATA) {
        ((ObjectNode) inline).put("data", "(left out)");
      }
    }
    return spec.toString();
  }

  private static String canonical(JsonNode json) {
    if (json.isObject()) {
      return json.propertyStream()
          .map(each -> each.getKey() + "=" + canonical(each.getValue()))
          .sorted()
          .toList()
          .toString();
    }
    return json.isArray()
        ? json.valueStream().map(JobInput::canonical).toList().toString()
        : json.toString();
  }
}
