package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Split;
import io.millrace.columns.Schema;
import io.millrace.columns.ValueType;
import io.millrace.dialect.CompiledSpec;
import io.millrace.event.BadEventException;
import io.millrace.files.LocalFiles;
import io.millrace.fleet.access.Access;
import io.millrace.fleet.access.AccessPolicy;
import io.millrace.fleet.access.ConnectorContexts;
import io.millrace.fleet.admin.ClusterCheck;
import io.millrace.fleet.admin.Submitters;
import io.millrace.fleet.inputs.StreamTopics;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.stage.Problems;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.preview.Sampler;
import io.millrace.source.SplitList;
import io.millrace.source.read.Splits;
import io.millrace.spec.SpecException;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Druid's sampler: what a spec would make of the first events, with nothing stored. */
@Path("/druid/indexer/v1/sampler")
@Produces(MediaType.APPLICATION_JSON)
public final class SamplerApi {
  private static final int MAX_ROWS = 5_000;
  private static final long MAX_MILLIS = 60_000;

  /** What is sampled before there is a schema: every field, at no particular time. */
  private static final String NO_SCHEMA =
      """
      {"dataSource":"sampler","timestampSpec":{"column":"__none","missingValue":"1970-01-01T00:00:00Z"},"granularitySpec":{"rollup":false}}""";

  private final Submitters submitters;
  private final AccessPolicy accessPolicy;
  private final ConnectorContexts contexts;
  private final ClusterCheck clusterCheck;
  private final StreamTopics streamTopics;
  private final Broker broker;

  /** The sample. */
  public record Reply(
      int numRowsRead,
      long numRowsIndexed,
      List<Typed> logicalDimensions,
      List<Typed> physicalDimensions,
      List<Typed> logicalSegmentSchema,
      List<Sampler.Entry> data) {}

  /** A column. */
  public record Typed(String name, String type) {}

  SamplerApi(
      Submitters submitters,
      AccessPolicy accessPolicy,
      ConnectorContexts contexts,
      ClusterCheck clusterCheck,
      StreamTopics streamTopics,
      Broker broker) {
    this.submitters = submitters;
    this.accessPolicy = accessPolicy;
    this.contexts = contexts;
    this.clusterCheck = clusterCheck;
    this.streamTopics = streamTopics;
    this.broker = broker;
  }

  @POST
  public Reply sample(byte[] body) {
    if (!(CompiledSpec.parse(new String(body, UTF_8)) instanceof ObjectNode json)) {
      throw new SpecException("$", "expected an object");
    }
    JsonNode config = requireNonNullElse(json.remove("samplerConfig"), MissingNode.getInstance());
    if (json.get("spec") instanceof ObjectNode spec && !spec.hasNonNull("dataSchema")) {
      spec.set("dataSchema", CompiledSpec.parse(NO_SCHEMA));
    }
    CompiledSpec spec = submitters.forApi().read(json.toString());
    if (spec.pipeline().hasSink()) {
      throw new SpecException(
          "ioConfig.sink", "the sampler shows the rows of segments; use `millrace preview`");
    }
    Access access = accessPolicy.current();
    int rows = Ints.constrainToRange(config.path("numRows").asInt(200), 1, MAX_ROWS);
    Duration timeout =
        Duration.ofMillis(
            Longs.constrainToRange(config.path("timeoutMs").asLong(10_000), 1, MAX_MILLIS));
    Sampler sampler = new Sampler(spec.pipeline(), contexts.within(access), rows);
    try {
      sampler.take(timeout, () -> read(spec, access, sampler, rows));
    } catch (IOException
        | UncheckedIOException
        | BadInputException
        | BadEventException
        | IllegalArgumentException e) {
      throw new BadRequestException("cannot sample: " + Problems.describe(e));
    }
    return reply(spec.pipeline().schema().withDimensions(sampler.dimensions()), sampler.entries());
  }

  private void read(CompiledSpec spec, Access access, Sampler sampler, int rows)
      throws IOException {
    if (spec.pipeline().source() instanceof Source.Kafka kafka) {
      Broker cluster =
          clusterCheck.isElsewhere(kafka, spec.needs(), access)
              ? streamTopics.cluster(kafka)
              : broker;
      new TopicSample(streamTopics, cluster, kafka).read(sampler, rows);
    } else {
      access.check(spec.needs());
      readSplits(LocalFiles.insteadOf(spec.pipeline(), List.of()), access, sampler);
    }
  }

  private void readSplits(Pipeline pipeline, Access access, Sampler sampler) throws IOException {
    try (Splits input = new Splits(pipeline, contexts.within(access))) {
      List<Split> splits = input.list(SplitList.Purpose.GLANCE).splits();
      for (int i = 0; i < splits.size() && !sampler.isDone(); i++) {
        sampler.read(input, splits.get(i));
      }
    }
  }

  private static Reply reply(Schema schema, List<Sampler.Entry> entries) {
    List<Typed> dimensions =
        schema.dimensions().stream()
            .map(
                each ->
                    new Typed(
                        each.name(),
                        each.type() == ValueType.NESTED
                            ? "auto"
                            : Ascii.toLowerCase(each.type().name())))
            .toList();
    List<Typed> columns =
        IntStream.range(0, schema.columnCount())
            .filter(column -> column != Schema.EVENTS)
            .mapToObj(
                column ->
                    new Typed(
                        schema.name(column),
                        switch (schema.type(column)) {
                          case NESTED -> "COMPLEX<json>";
                          case STATE -> "COMPLEX";
                          case SPATIAL -> "STRING";
                          default -> schema.type(column).name();
                        }))
            .toList();
    return new Reply(
        entries.size(),
        entries.stream().filter(entry -> entry.parsed() != null).count(),
        dimensions,
        dimensions,
        columns,
        entries);
  }
}
