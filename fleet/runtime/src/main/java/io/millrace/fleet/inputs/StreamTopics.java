package io.millrace.fleet.inputs;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.pipeline.Source;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.admin.TopicDescription;

/** Finds the topics of streams, and keeps the clients of the other clusters that some are on. */
public final class StreamTopics implements AutoCloseable {
  private final Broker broker;
  private final Topics topics;
  private final Specs specs;
  private final LoadingCache<Source.Kafka, Broker> clusters =
      CacheBuilder.newBuilder()
          .expireAfterAccess(Duration.ofMinutes(5))
          .<Source.Kafka, Broker>removalListener(
              unused -> requireNonNull(unused.getValue()).close())
          .build(CacheLoader.from((Source.Kafka source) -> new Broker(source)));

  public StreamTopics(Broker broker, Topics topics, Specs specs) {
    this.broker = broker;
    this.topics = topics;
    this.specs = specs;
  }

  public static String absence(Source.Kafka source) {
    return source.isPattern()
        ? "waiting for a topic that matches " + source.topics()
        : "waiting for topic " + source.topics() + " to be created";
  }

  /** The cluster whose offsets a stream goes by. */
  public Broker cluster(StreamSpec stream) {
    return stream.relayed() && specs.source(stream) instanceof Source.Kafka kafka
        ? cluster(kafka)
        : broker;
  }

  public Broker cluster(Source.Kafka elsewhere) {
    return clusters.getUnchecked(elsewhere);
  }

  /** The topics whose offsets the streams go by: a user's, or an inbox. */
  public ListMultimap<PipelineId, TopicDescription> sources(Collection<StreamSpec> streams) {
    ListMultimap<PipelineId, TopicDescription> described = ArrayListMultimap.create();
    Multimaps.index(streams, this::cluster)
        .asMap()
        .forEach(
            (cluster, some) ->
                described.putAll(describe(cluster, some, stream -> sourceNames(stream, cluster))));
    return described;
  }

  /** The topics on the fleet's cluster that parsers read. */
  public ListMultimap<PipelineId, TopicDescription> parsed(Collection<StreamSpec> streams) {
    return describe(
        broker,
        streams,
        stream ->
            stream.relayed()
                ? List.of(topics.relay(stream.id().datasource()))
                : sourceNames(stream, broker));
  }

  /** No pattern matches the fleet's own topics. */
  public List<String> names(Source.Kafka source, Broker cluster) {
    return source.isPattern()
        ? cluster.topicNames().stream()
            .filter(name -> source.reads(name) && !topics.isOwn(name))
            .sorted()
            .toList()
        : List.of(source.topics());
  }

  @Override
  public void close() {
    clusters.invalidateAll();
  }

  private List<String> sourceNames(StreamSpec stream, Broker cluster) {
    Source source = specs.source(stream);
    if (source instanceof Source.Kafka kafka) {
      return names(kafka, cluster);
    }
    return source instanceof Source.Delivered
        ? List.of(topics.inbox(stream.id().datasource()))
        : List.of();
  }

  /** Those that exist, at the cost of one request. */
  private static ListMultimap<PipelineId, TopicDescription> describe(
      Broker cluster, Collection<StreamSpec> streams, Function<StreamSpec, List<String>> namer) {
    ListMultimap<PipelineId, String> names = ArrayListMultimap.create();
    streams.forEach(stream -> names.putAll(stream.id(), namer.apply(stream)));
    Map<String, TopicDescription> found = cluster.describe(Set.copyOf(names.values()));
    ListMultimap<PipelineId, TopicDescription> described = ArrayListMultimap.create();
    names.forEach(
        (id, name) ->
            Optional.ofNullable(found.get(name)).ifPresent(topic -> described.put(id, topic)));
    return described;
  }
}
