package io.millrace.druid.query;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Suppliers;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.millrace.druid.extension.DruidExtensions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.druid.collections.BlockingPool;
import org.apache.druid.collections.DefaultBlockingPool;
import org.apache.druid.collections.NonBlockingPool;
import org.apache.druid.collections.StupidPool;
import org.apache.druid.query.DefaultGenericQueryMetricsFactory;
import org.apache.druid.query.DruidProcessingConfig;
import org.apache.druid.query.ForwardingQueryProcessingPool;
import org.apache.druid.query.GenericQueryMetricsFactory;
import org.apache.druid.query.Query;
import org.apache.druid.query.QueryProcessingPool;
import org.apache.druid.query.QueryRunnerFactory;
import org.apache.druid.query.QueryWatcher;
import org.apache.druid.query.datasourcemetadata.DataSourceMetadataQueryRunnerFactory;
import org.apache.druid.query.datasourcemetadata.DataSourceQueryQueryToolChest;
import org.apache.druid.query.groupby.GroupByQuery;
import org.apache.druid.query.groupby.GroupByQueryConfig;
import org.apache.druid.query.groupby.GroupByQueryQueryToolChest;
import org.apache.druid.query.groupby.GroupByQueryRunnerFactory;
import org.apache.druid.query.groupby.GroupByResourcesReservationPool;
import org.apache.druid.query.groupby.GroupByStatsProvider;
import org.apache.druid.query.groupby.GroupingEngine;
import org.apache.druid.query.metadata.SegmentMetadataQueryConfig;
import org.apache.druid.query.metadata.SegmentMetadataQueryQueryToolChest;
import org.apache.druid.query.metadata.SegmentMetadataQueryRunnerFactory;
import org.apache.druid.query.operator.WindowOperatorQueryQueryRunnerFactory;
import org.apache.druid.query.operator.WindowOperatorQueryQueryToolChest;
import org.apache.druid.query.scan.ScanQueryConfig;
import org.apache.druid.query.scan.ScanQueryEngine;
import org.apache.druid.query.scan.ScanQueryQueryToolChest;
import org.apache.druid.query.scan.ScanQueryRunnerFactory;
import org.apache.druid.query.search.SearchQueryConfig;
import org.apache.druid.query.search.SearchQueryQueryToolChest;
import org.apache.druid.query.search.SearchQueryRunnerFactory;
import org.apache.druid.query.search.SearchStrategySelector;
import org.apache.druid.query.timeboundary.TimeBoundaryQueryRunnerFactory;
import org.apache.druid.query.timeseries.TimeseriesQueryEngine;
import org.apache.druid.query.timeseries.TimeseriesQueryQueryToolChest;
import org.apache.druid.query.timeseries.TimeseriesQueryRunnerFactory;
import org.apache.druid.query.topn.TopNQueryConfig;
import org.apache.druid.query.topn.TopNQueryQueryToolChest;
import org.apache.druid.query.topn.TopNQueryRunnerFactory;
import org.apache.druid.utils.RuntimeInfo;

/**
 * The threads and memory that all queries share. Buffers take at most 128 MiB outside the heap, and
 * the dictionaries of group-bys 64 MiB in it.
 */
final class Processing implements AutoCloseable {
  private static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());
  private static final int THREAD_BYTES = 16 << 20;

  /** As many group-bys run at once. Others wait. */
  private static final int MERGE_BUFFERS = 2;

  private static final int MERGE_BYTES = 32 << 20;

  /** Each spilled file takes buffers while all are merged. */
  private static final String GROUP_BY =
      """
      {"maxSelectorDictionarySize": "4MiB", "maxMergingDictionarySize": "24MiB",
       "maxOnDiskStorage": "1GiB", "maxSpillFileCount": 512}""";

  /** A query is stopped through the thread that waits for it, so nothing needs watching. */
  private static final QueryWatcher UNWATCHED = (query, future) -> {};

  private final QueryProcessingPool threads =
      new ForwardingQueryProcessingPool(Executors.newFixedThreadPool(THREADS, named("query-%d")));
  private final ScheduledThreadPoolExecutor alarms =
      new ScheduledThreadPoolExecutor(1, named("query-timeouts"));
  private final NonBlockingPool<ByteBuffer> buffers =
      new StupidPool<>("queries", () -> ByteBuffer.allocateDirect(THREAD_BYTES), 0, THREADS);
  private final Supplier<BlockingPool<ByteBuffer>> mergeBuffers =
      Suppliers.memoize(
          () ->
              new DefaultBlockingPool<>(
                  () -> ByteBuffer.allocateDirect(MERGE_BYTES), MERGE_BUFFERS));
  private final ObjectMapper spillMapper;
  private final DruidProcessingConfig config;
  private final GroupByQueryConfig groupBy;

  /** What runs one query. Closing it frees the merge buffers, however the query ended. */
  record Lease<T>(QueryRunnerFactory<T, Query<T>> factory, Runnable release)
      implements AutoCloseable {
    @Override
    public void close() {
      release.run();
    }
  }

  Processing(Path scratch) throws IOException {
    alarms.setRemoveOnCancelPolicy(true);
    if (Files.exists(scratch)) {
      MoreFiles.deleteDirectoryContents(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    groupBy = DruidExtensions.mapper().readValue(GROUP_BY, GroupByQueryConfig.class);
    spillMapper = DruidExtensions.mapper(Encoding.SMILE.factory().copy());
    config =
        new DruidProcessingConfig(
            null,
            THREADS,
            null,
            MERGE_BUFFERS,
            null,
            scratch.toString(),
            null,
            null,
            null,
            new RuntimeInfo()) {
          @Override
          public int intermediateComputeSizeBytes() {
            return MERGE_BYTES;
          }
        };
  }

  private static ThreadFactory named(String format) {
    return new ThreadFactoryBuilder().setNameFormat(format).setDaemon(true).build();
  }

  QueryProcessingPool threads() {
    return threads;
  }

  Future<?> after(long millis, Runnable action) {
    return alarms.schedule(action, millis, TimeUnit.MILLISECONDS);
  }

  <T> Lease<T> lease(Query<T> query) {
    if (!(query instanceof GroupByQuery)) {
      return new Lease<>(typed(factory(query.getType())), () -> {});
    }
    // Druid forgets these books only if a query ends well, so each query has its own.
    var reserved = new GroupByResourcesReservationPool(mergeBuffers.get(), groupBy);
    var statistics = new GroupByStatsProvider();
    var engine =
        new GroupingEngine(
            config,
            () -> groupBy,
            reserved,
            DruidExtensions.mapper(),
            spillMapper,
            UNWATCHED,
            statistics);
    return new Lease<>(
        typed(
            new GroupByQueryRunnerFactory(
                engine, new GroupByQueryQueryToolChest(engine, reserved, statistics), buffers)),
        () -> reserved.clean(query.context().getQueryResourceId()));
  }

  private QueryRunnerFactory<?, ?> factory(String type) {
    GenericQueryMetricsFactory metrics = DefaultGenericQueryMetricsFactory.instance();
    return switch (type) {
      case Query.TIMESERIES ->
          new TimeseriesQueryRunnerFactory(
              new TimeseriesQueryQueryToolChest(), new TimeseriesQueryEngine(buffers), UNWATCHED);
      case Query.TOPN ->
          new TopNQueryRunnerFactory(
              buffers, new TopNQueryQueryToolChest(new TopNQueryConfig()), UNWATCHED);
      case Query.SCAN ->
          new ScanQueryRunnerFactory(
              new ScanQueryQueryToolChest(metrics), new ScanQueryEngine(), new ScanQueryConfig());
      case Query.SEARCH ->
          new SearchQueryRunnerFactory(
              new SearchStrategySelector(SearchQueryConfig::new),
              new SearchQueryQueryToolChest(new SearchQueryConfig()),
              UNWATCHED);
      case Query.SEGMENT_METADATA ->
          new SegmentMetadataQueryRunnerFactory(
              new SegmentMetadataQueryQueryToolChest(new SegmentMetadataQueryConfig()), UNWATCHED);
      case Query.TIME_BOUNDARY -> new TimeBoundaryQueryRunnerFactory(UNWATCHED);
      case Query.DATASOURCE_METADATA ->
          new DataSourceMetadataQueryRunnerFactory(
              new DataSourceQueryQueryToolChest(metrics), UNWATCHED);
      case Query.WINDOW_OPERATOR ->
          new WindowOperatorQueryQueryRunnerFactory(new WindowOperatorQueryQueryToolChest(metrics));
      default -> throw QueryFailure.unsupported("a query of type \"" + type + "\"");
    };
  }

  @SuppressWarnings("unchecked") // It was chosen by the query's type.
  private static <T> QueryRunnerFactory<T, Query<T>> typed(QueryRunnerFactory<?, ?> factory) {
    return (QueryRunnerFactory<T, Query<T>>) factory;
  }

  @Override
  public void close() {
    threads.shutdownNow();
    alarms.shutdownNow();
  }
}
