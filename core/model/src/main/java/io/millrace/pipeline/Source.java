package io.millrace.pipeline;

import io.millrace.columns.Interval;
import io.millrace.druid.expression.Filter;
import io.millrace.morphline.hbase.HBaseColumn;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/** Where events come from. */
public sealed interface Source {
  /** The sources that are read one after another to make this one. */
  default List<Source> parts() {
    return List.of(this);
  }

  /** Whether the split of this name is one of the source's own, as far as its name tells. */
  default boolean includes(String split) {
    return false;
  }

  /** What one job reads of it. */
  default Source once() {
    if (this instanceof Replication changes) {
      return changes.tables;
    }
    return this instanceof Pulls pulls ? pulls.query : this;
  }

  /** A source that never ends. */
  sealed interface Endless extends Source {}

  /**
   * A Kafka topic, or every topic whose whole name matches a pattern.
   *
   * @param servers empty for the fleet's own cluster
   * @param properties what a client needs to reach another cluster
   * @param fromEarliest applies only the first time that a topic is read
   */
  record Kafka(
      String topics,
      boolean isPattern,
      String servers,
      Map<String, Secret> properties,
      boolean fromEarliest)
      implements Endless {
    public boolean reads(String topic) {
      return isPattern ? topic.matches(topics) : topic.equals(topics);
    }
  }

  /** Messages that are handed over once, and may be handed over again under the same id. */
  sealed interface Delivered extends Endless {
    /** How long an id is remembered, at least. */
    Duration idWindow();
  }

  /** Events that are posted over HTTP, under the datasource's name or this other one. */
  record Push(@Nullable String serviceName, Duration idWindow) implements Delivered {}

  /**
   * A RabbitMQ queue, which is made if there is none and bound to the exchange if one is named.
   *
   * @param uri an {@code amqp} or {@code amqps} address with the virtual host
   */
  record Rabbit(
      Secret uri,
      @Nullable Login login,
      String queue,
      boolean durable,
      @Nullable String exchange,
      String routingKey,
      int prefetch,
      Duration idWindow)
      implements Delivered {}

  /** Flume's Avro RPC, on a port of each connector. An event has an id if it has that header. */
  record Flume(int port, @Nullable String idHeader, Duration idWindow) implements Delivered {}

  /**
   * The rows of HBase that change, as its region servers post them. Reading a row twice does no
   * harm, so they have no ids.
   */
  record Replication(HBase tables) implements Delivered {
    @Override
    public Duration idWindow() {
      return Duration.ZERO;
    }
  }

  /**
   * The rows of HBase that have any of the columns or, with none listed, any at all.
   *
   * @param name as the spec has it
   * @param tables matches the whole name of each table
   */
  record HBase(HBaseCluster cluster, String name, String tables, List<HBaseColumn> columns)
      implements Source {
    public boolean reads(String table) {
      return table.matches(tables);
    }
  }

  /** The rows of a Kudu table that pass every condition. With no columns listed, it has all. */
  record Kudu(
      KuduTable table,
      List<String> columns,
      List<String> where,
      @Nullable KeyRange range,
      Duration scanTimeout)
      implements Source {}

  /** Both bounds are inside it. */
  record KeyRange(String column, long lower, long upper, int slices) {}

  /** Made-up rows. */
  record Generated(List<Generator> columns, long rowsPerSlice, int slices) implements Source {}

  /** The files of HDFS that a glob matches, and those in the folders that it does. */
  record Hdfs(URI glob) implements Source {}

  /** An incremental query that is run again and again. */
  record Pulls(Sql query, Duration period) implements Endless {}

  /**
   * The rows of SQL queries.
   *
   * @param splitColumn by which each query is read as {@code ranges} ranges, side by side
   * @param increment set if only the rows that are new since the last job are read
   */
  record Sql(
      Jdbc database,
      List<String> queries,
      boolean foldCase,
      @Nullable String splitColumn,
      int ranges,
      @Nullable Increment increment)
      implements Source {}

  /** The listed files, and those anywhere under {@code baseDir} whose names match the filter. */
  record LocalFiles(@Nullable Path baseDir, String filter, List<Path> files) implements Source {
    public static LocalFiles of(List<Path> files) {
      return new LocalFiles(null, "*", files);
    }

    @Override
    public boolean includes(String split) {
      Path file = Path.of(split);
      return files.contains(file)
          || (baseDir != null
              && file.startsWith(baseDir)
              && FilenameUtils.wildcardMatch(String.valueOf(file.getFileName()), filter));
    }
  }

  /**
   * As in Hadoop: the files that a glob under {@code root} matches, and those in the folders that
   * it does.
   */
  record LocalGlob(Path root, String glob) implements Source {
    @Override
    public boolean includes(String split) {
      Path file = Path.of(split);
      // Hadoop hides the files of a folder whose names start with a dot or an underscore.
      String pattern = glob.isEmpty() ? "{,[!_.]*}" : glob + "{,/[!_.]*}";
      return file.startsWith(root)
          && root.getFileSystem().getPathMatcher("glob:" + pattern).matches(root.relativize(file));
    }
  }

  /** Text that is part of the spec. */
  record Inline(String data) implements Source {}

  /** Files behind HTTP addresses. */
  record Http(List<URI> uris, @Nullable Login login, Map<String, Secret> headers)
      implements Source {}

  /**
   * The listed objects, and those under the prefixes, whose keys match the glob.
   *
   * @param options as for deep storage in S3
   */
  record S3(
      List<URI> objects,
      List<URI> prefixes,
      @Nullable String glob,
      @Nullable Login login,
      Map<String, String> options)
      implements Source {}

  /** The visible rows of a datasource that pass the filter. */
  record Segments(String datasource, Interval interval, @Nullable Filter filter)
      implements Source {}

  /** Several sources in one job. */
  record Combined(List<Source> parts) implements Source {}

  /** The datasource's own rejected events, up to an offset of the rejects topic. */
  record Rejects(long before) implements Source {}
}
