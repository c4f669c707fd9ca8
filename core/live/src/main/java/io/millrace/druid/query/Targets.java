package io.millrace.druid.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Interval;
import io.millrace.druid.view.RowsSnapshot;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.List;
import org.apache.druid.collections.ReferenceCountingResourceHolder;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.guava.LazySequence;
import org.apache.druid.query.Query;
import org.apache.druid.query.QueryRunner;
import org.apache.druid.query.SegmentDescriptor;
import org.apache.druid.query.TableDataSource;
import org.apache.druid.query.planning.ExecutionVertex;
import org.apache.druid.query.spec.MultipleSpecificSegmentSpec;
import org.apache.druid.query.spec.QuerySegmentSpec;
import org.apache.druid.timeline.SegmentId;

/** The segments that a query names. Their rows stay open until the last thread has left them. */
final class Targets implements AutoCloseable {
  private final List<Target> found = new ArrayList<>();
  private final List<SegmentDescriptor> missing = new ArrayList<>();
  private final ReferenceCountingResourceHolder<Closeable> users =
      ReferenceCountingResourceHolder.fromCloseable(() -> found.forEach(each -> each.rows.close()));

  /** What is asked for may be a part of the id's interval. */
  record Target(SegmentDescriptor asked, SegmentId id, RowsSnapshot rows) {}

  record Missing(String itvl, String ver, int part) {}

  record Context(List<Missing> missingSegments) {}

  private Targets() {}

  static Targets find(Query<?> query, SegmentFinder finder) {
    ExecutionVertex vertex = ExecutionVertex.of(query);
    if (!(vertex.getBaseDataSource() instanceof TableDataSource table)) {
      throw QueryFailure.unsupported("a subquery, union or other input that is not one table");
    }
    Targets targets = new Targets();
    try {
      descriptors(vertex.getEffectiveQuerySegmentSpec())
          .forEach(asked -> targets.add(table.getName(), asked, finder));
      return targets;
    } catch (RuntimeException e) {
      targets.close();
      throw e;
    }
  }

  private static List<SegmentDescriptor> descriptors(QuerySegmentSpec spec) {
    if (spec instanceof MultipleSpecificSegmentSpec several) {
      return several.getDescriptors();
    }
    throw QueryFailure.unsupported("a query that names intervals, where a Broker names segments");
  }

  private void add(String datasource, SegmentDescriptor asked, SegmentFinder finder) {
    finder
        .find(datasource, interval(asked), asked.getVersion(), asked.getPartitionNumber())
        .ifPresentOrElse(
            each ->
                found.add(
                    new Target(
                        asked,
                        SegmentId.of(
                            datasource,
                            Intervals.utc(each.interval().start(), each.interval().end()),
                            asked.getVersion(),
                            asked.getPartitionNumber()),
                        each.rows())),
            () -> missing.add(asked));
  }

  static Interval interval(SegmentDescriptor asked) {
    return new Interval(asked.getInterval().getStartMillis(), asked.getInterval().getEndMillis());
  }

  List<Target> found() {
    return found;
  }

  String responseContext() {
    List<Missing> all =
        missing.stream()
            .map(
                each ->
                    new Missing(
                        each.getInterval().toString(),
                        each.getVersion(),
                        each.getPartitionNumber()))
            .toList();
    return all.isEmpty() ? "{}" : new String(Encoding.JSON.write(new Context(all)), UTF_8);
  }

  /** A query that has failed does not wait for its threads, which may still be reading. */
  <T> QueryRunner<T> keptOpenFor(QueryRunner<T> runner) {
    return (query, context) ->
        new LazySequence<>(
            () -> {
              Closeable use = users.increment();
              return new LazySequence<>(() -> runner.run(query, context)).withBaggage(use);
            });
  }

  @Override
  public void close() {
    users.close();
  }
}
