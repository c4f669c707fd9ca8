package io.millrace.druid.query;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.datatype.joda.ser.DateTimeSerializer;
import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import io.millrace.druid.extension.DruidExtensions;
import io.millrace.druid.query.Targets.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.druid.java.util.common.guava.Sequence;
import org.apache.druid.java.util.common.guava.Sequences;
import org.apache.druid.query.BySegmentResultValueClass;
import org.apache.druid.query.Druids;
import org.apache.druid.query.FinalizeResultsQueryRunner;
import org.apache.druid.query.Order;
import org.apache.druid.query.Query;
import org.apache.druid.query.QueryContext;
import org.apache.druid.query.QueryContexts;
import org.apache.druid.query.QueryPlus;
import org.apache.druid.query.QueryRunner;
import org.apache.druid.query.QueryRunnerFactory;
import org.apache.druid.query.QueryToolChest;
import org.apache.druid.query.ResourceLimitExceededException;
import org.apache.druid.query.Result;
import org.apache.druid.query.SegmentDescriptor;
import org.apache.druid.query.context.ResponseContext;
import org.apache.druid.query.groupby.GroupingEngine;
import org.apache.druid.query.planning.ExecutionVertex;
import org.apache.druid.query.policy.NoopPolicyEnforcer;
import org.apache.druid.query.scan.ScanQuery;
import org.apache.druid.query.scan.ScanQueryConfig;
import org.apache.druid.query.spec.MultipleSpecificSegmentSpec;
import org.apache.druid.query.spec.SpecificSegmentQueryRunner;
import org.apache.druid.query.spec.SpecificSegmentSpec;
import org.apache.druid.segment.Segment;
import org.apache.druid.segment.SegmentMapFunction;
import org.joda.time.DateTime;

/** Runs a query on each block, and merges the results as a Druid task does for its own pieces. */
final class Execution<T> implements AutoCloseable {
  /** How many rows a scan holds at a time, in all its blocks together. */
  private static final int SCAN_ROWS = 4096;

  /** Blocks' results wait in the heap until all are there, unless a scan or group-by makes them. */
  private static final int MAX_WAITING_ROWS = 400_000;

  private static final Supplier<ObjectMapper> TIMES_AS_LONGS =
      Suppliers.memoize(
          () ->
              DruidExtensions.mapper()
                  .copy()
                  .registerModule(
                      new SimpleModule().addSerializer(DateTime.class, new DateTimeSerializer())));

  private final Query<T> query;
  private final Targets targets;
  private final Processing processing;
  private final Processing.Lease<T> lease;
  private final AtomicInteger waiting = new AtomicInteger();

  Execution(Query<T> query, Targets targets, Processing processing) {
    this.query = query;
    this.targets = targets;
    this.processing = processing;
    this.lease = processing.lease(query);
  }

  ObjectMapper resultMapper() {
    QueryContext context = query.context();
    boolean asLongs =
        context.isSerializeDateTimeAsLong(false)
            || (!context.isFinalize(true) && context.isSerializeDateTimeAsLongInner(false));
    return lease
        .factory()
        .getToolchest()
        .decorateObjectMapper(asLongs ? TIMES_AS_LONGS.get() : DruidExtensions.mapper(), query);
  }

  Sequence<?> results() {
    // It indexes the right sides of joins, so it is made once.
    SegmentMapFunction inputs =
        ExecutionVertex.of(query).createSegmentMapFunction(NoopPolicyEnforcer.instance());
    if (!query.context().isBySegment()) {
      return merged(query, targets.found(), inputs);
    }
    Query<T> inner =
        query.withOverriddenContext(
            Map.of(QueryContexts.BY_SEGMENT_KEY, false, GroupingEngine.CTX_KEY_OUTERMOST, false));
    return Sequences.simple(targets.found())
        .map(
            target ->
                new Result<>(
                    target.asked().getInterval().getStart(),
                    new BySegmentResultValueClass<>(
                        merged(inner, List.of(target), inputs).toList(),
                        target.id().toString(),
                        target.asked().getInterval())));
  }

  private Sequence<T> merged(Query<T> asked, List<Target> segments, SegmentMapFunction inputs) {
    QueryRunnerFactory<T, Query<T>> factory = lease.factory();
    List<QueryRunner<T>> runners = new ArrayList<>();
    List<SegmentDescriptor> descriptors = new ArrayList<>();
    for (Target target : segments) {
      for (Segment block : Blocks.of(target, asked)) {
        QueryRunner<T> runner =
            new SpecificSegmentQueryRunner<>(
                factory.createRunner(inputs.apply(Optional.of(block)).orElseThrow()),
                new SpecificSegmentSpec(target.asked()));
        runners.add(
            targets.keptOpenFor((each, context) -> runner.run(each, context).map(this::counted)));
        descriptors.add(target.asked());
      }
    }
    if (runners.isEmpty()) {
      return Sequences.empty();
    }
    ResponseContext context = ResponseContext.createEmpty();
    context.initialize();
    QueryToolChest<T, Query<T>> tools = factory.getToolchest();
    return new FinalizeResultsQueryRunner<>(
            tools.mergeResults(factory.mergeRunners(processing.threads(), runners), true), tools)
        .run(QueryPlus.wrap(forBlocks(asked, descriptors)), context);
  }

  private T counted(T result) {
    if (result instanceof Result<?> bucket) {
      int rows = bucket.getValue() instanceof Iterable<?> ranked ? Iterables.size(ranked) : 0;
      if (waiting.addAndGet(Math.max(1, rows)) > MAX_WAITING_ROWS) {
        throw new ResourceLimitExceededException(
            ("Millrace's realtime service holds at most %d rows of a %s query."
                    + " Use a coarser granularity, or a groupBy.")
                .formatted(MAX_WAITING_ROWS, query.getType()));
      }
    }
    return result;
  }

  /**
   * A scan in time order merges all the blocks of an interval as they are read, which it learns
   * from a descriptor for each. It never sorts rows in memory.
   */
  @SuppressWarnings("unchecked") // A scan becomes a scan.
  private Query<T> forBlocks(Query<T> asked, List<SegmentDescriptor> blocks) {
    if (!(asked instanceof ScanQuery scan)) {
      return asked;
    }
    int atOnce = scan.getTimeOrder() == Order.NONE ? 1 : blocks.size();
    return (Query<T>)
        Druids.ScanQueryBuilder.copy(scan)
            .intervals(new MultipleSpecificSegmentSpec(blocks))
            .batchSize(Math.min(scan.getBatchSize(), Math.max(8, SCAN_ROWS / atOnce)))
            .build()
            .withOverriddenContext(
                Map.of(
                    ScanQueryConfig.CTX_KEY_MAX_ROWS_QUEUED_FOR_ORDERING,
                    1,
                    ScanQueryConfig.CTX_KEY_MAX_SEGMENT_PARTITIONS_FOR_ORDERING,
                    Integer.MAX_VALUE));
  }

  @Override
  public void close() {
    lease.close();
  }
}
