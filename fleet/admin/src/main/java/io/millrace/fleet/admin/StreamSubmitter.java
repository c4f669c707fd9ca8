package io.millrace.fleet.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.Precondition;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.pipeline.Source;
import io.millrace.spec.SpecException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Starts streams, and changes their specs. */
public record StreamSubmitter(
    Specs specs,
    FleetClient client,
    ClusterCheck clusterCheck,
    DruidGuard guard,
    StreamPreparer preparer,
    Clock clock) {
  /** None is started unless all pass their checks. */
  List<Submitter.Accepted> submit(
      List<CompiledSpec> streams, SpecReader sender, @Nullable String specFile) {
    List<Boolean> relayed = streams.stream().map(spec -> check(spec, sender)).toList();
    specs.refresh();
    streams.forEach(spec -> requireOnlySupervisor(spec, specFile));
    return IntStream.range(0, streams.size())
        .mapToObj(i -> start(streams.get(i), relayed.get(i), specFile))
        .toList();
  }

  /** Returns whether its topics are on another cluster. */
  private boolean check(CompiledSpec spec, SpecReader sender) {
    if (!spec.isStream()) {
      throw new SpecException(
          "$.type",
          "a supervisor spec must have the type kafka, push, rabbitmq, flume, hbase or sql");
    }
    guard.requireNotDruids(spec.pipeline().datasource());
    if (spec.pipeline().source() instanceof Source.Kafka kafka) {
      return clusterCheck.isElsewhere(kafka, spec.needs(), sender.access());
    }
    sender.allow(spec.needs());
    return false;
  }

  private Submitter.Accepted start(CompiledSpec spec, boolean relayed, @Nullable String specFile) {
    List<String> warnings = new ArrayList<>(spec.warnings());
    if (!relayed
        && spec.json().at("/spec/ioConfig/consumerProperties") instanceof ObjectNode properties
        && properties.size() > 1) {
      // They are of no use, and may be secrets.
      properties.retain("bootstrap.servers");
      warnings.add("ioConfig.consumerProperties: have no effect on the fleet's own cluster");
    }
    StreamSpec stream = StreamSpec.of(spec, SpecReader.BASE, specFile, relayed, clock.millis());
    preparer.prepare(stream, spec.pipeline().source());
    client.send(
        stream,
        new Precondition(
            "stream " + stream.id().datasource(), () -> requireOnlySupervisor(spec, specFile)));
    return new Submitter.Accepted(stream.id(), warnings);
  }

  /** A file of the specs folder stands for its own stream, whatever id it gives it. */
  private void requireOnlySupervisor(CompiledSpec spec, @Nullable String specFile) {
    String datasource = spec.pipeline().datasource();
    StreamSpec first = specs.knownStream(datasource).orElse(null);
    if (first == null
        || first.terminated()
        || (specFile != null && specFile.equals(first.specFile()))) {
      return;
    }
    String firstId = CompiledSpec.parse(first.spec()).path("id").asText(datasource);
    if (!firstId.equals(spec.json().path("id").asText(datasource))) {
      throw new SpecException(
          "$.id",
          ("%s already has the supervisor \"%s\", and a datasource can have only one. To change that one,"
                  + " give its id. To put this one in its place, terminate it first")
              .formatted(datasource, firstId));
    }
  }
}
