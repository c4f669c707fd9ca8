package io.millrace.sql;

import com.google.common.collect.Lists;
import io.millrace.catalog.CommitPrecondition;
import io.millrace.catalog.Watermark;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.BatchInput;
import io.millrace.source.ConnectorContext;
import io.millrace.source.Retracing;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The queries of an {@code sql} source. Each is one split, or with a split column several. */
final class SqlInput implements BatchInput {
  private final Pipeline pipeline;
  private final SqlSource source;
  private final ConnectorContext context;

  /** Its transaction keeps the snapshot of the listed splits alive. */
  private @Nullable Session planner;

  /**
   * A split's details.
   *
   * @param overlap set if some of its rows may belong to another pull
   */
  record Details(
      int query,
      @Nullable String condition,
      Session.@Nullable Snapshot snapshot,
      CommitPrecondition.@Nullable Pulled overlap) {}

  private record Part(
      String name, int query, Query rows, CommitPrecondition.@Nullable Pulled overlap) {}

  private record Pulling(Watermark from, LookBackHold.Start start) {}

  SqlInput(Pipeline pipeline, SqlSource source, ConnectorContext context) {
    this.pipeline = pipeline;
    this.source = source;
    this.context = context;
  }

  @Override
  public void list(SplitList list) throws IOException {
    Session session = new Session(source.database(), context.plugins().loaders());
    planner = session;
    try {
      Pulling pulling =
          source.increment() == null || list.purpose() == SplitList.Purpose.GLANCE
              ? null
              : startPull(session);
      Session.Snapshot snapshot = session.beginShared();
      List<Part> parts = parts(session, pulling, list);
      if (parts.size() < 2 || snapshot == null) {
        snapshot = null;
        close();
      }
      for (Part part : parts) {
        list.add(
            part.name, 0, new Details(part.query, part.rows.condition(), snapshot, part.overlap));
      }
    } catch (SQLException e) {
      throw session.failure(e);
    }
  }

  @Override
  public SplitReader open(Split split, Chunk.Place start) throws IOException {
    Details details = split.details(Details.class).orElseThrow();
    Session session = new Session(source.database(), context.plugins().loaders());
    SplitReader reader = null;
    try {
      session.begin(details.snapshot);
      ResultSet rows =
          session.query(new Query(source.queries().get(details.query), details.condition).all());
      ResultColumns columns =
          ResultColumns.of(rows.getMetaData(), session.dialect(), source.foldCase());
      SqlChunks.Sieve sieve =
          details.overlap == null ? row -> true : pull(session, columns).sieve(details.overlap);
      reader = new Retracing(new SqlChunks(pipeline, session, rows, columns, sieve), start);
      return reader;
    } catch (SQLException e) {
      throw session.failure(e);
    } finally {
      if (reader == null) {
        session.close();
      }
    }
  }

  @Override
  public void close() {
    if (planner != null) {
      planner.close();
      planner = null;
    }
  }

  /** Has a transaction of its own, before the one whose snapshot the job reads. */
  private Pulling startPull(Session session) throws SQLException, IOException {
    session.begin(null);
    String sql = source.queries().get(0);
    Pull pull = pull(session, columns(session, sql));
    Watermark from = pull.stored();
    LookBackHold.Start start = pull.start(new Query(sql, null), from);
    session.rollback();
    return new Pulling(from, start);
  }

  private ResultColumns columns(Session session, String sql) throws SQLException {
    return ResultColumns.of(session.describe(sql), session.dialect(), source.foldCase());
  }

  private List<Part> parts(Session session, @Nullable Pulling pulling, SplitList list)
      throws SQLException, IOException {
    List<ResultColumns> results = new ArrayList<>();
    for (String sql : source.queries()) {
      results.add(columns(session, sql));
    }
    ResultColumns.requireFields(pipeline, results);
    List<Part> parts = new ArrayList<>();
    for (int index = 0; index < results.size(); index++) {
      ResultColumns columns = results.get(index);
      String name = results.size() == 1 ? "the query" : "query " + (index + 1);
      Query whole = new Query(source.queries().get(index), null);
      Axis by =
          source.splitColumn() == null
              ? null
              : Axis.of(session, columns, source.splitColumn(), "splitColumn", false);
      Pull pull = source.increment() == null ? null : pull(session, columns);
      if (list.purpose() == SplitList.Purpose.GLANCE) {
        parts.add(new Part(name, index, whole, null));
      } else if (pull == null || pulling == null) {
        parts.addAll(ranges(session, by, new Part(name, index, whole, null)));
      } else {
        Pull.Plan plan = pull.plan(whole, pulling.from, pulling.start);
        list.pull(plan.move(), plan.isTail());
        if (plan.surelyNew() != null) {
          parts.addAll(ranges(session, by, new Part(name, index, plan.surelyNew(), null)));
        }
        if (plan.overlap() != null) {
          parts.add(new Part(name + ", in its look-back", index, plan.overlap(), plan.move()));
        }
      }
    }
    return parts;
  }

  /** The first and last ranges are open, so that they hold every row whatever the bounds were. */
  private List<Part> ranges(Session session, @Nullable Axis axis, Part whole) throws SQLException {
    if (axis == null) {
      return List.of(whole);
    }
    NavigableSet<BigDecimal> cuts = new TreeSet<>();
    try (ResultSet bounds =
        session.query(whole.rows.select("MIN(" + axis.sql() + "), MAX(" + axis.sql() + ")"))) {
      bounds.next();
      BigDecimal min = axis.read(bounds, 1);
      BigDecimal max = axis.read(bounds, 2);
      for (int i = 1; min != null && max != null && i < source.ranges(); i++) {
        BigDecimal share =
            max.subtract(min)
                .multiply(BigDecimal.valueOf(i))
                .divide(BigDecimal.valueOf(source.ranges()), 6, RoundingMode.FLOOR);
        cuts.add(axis.floor(min.add(share)));
      }
    }
    if (cuts.isEmpty()) {
      return List.of(whole);
    }
    List<Query> ranges = Lists.newArrayList(whole.rows.where(axis.is("<", cuts.first())));
    for (BigDecimal cut : cuts) {
      Query from = whole.rows.where(axis.is(">=", cut));
      BigDecimal next = cuts.higher(cut);
      ranges.add(next == null ? from : from.where(axis.is("<", next)));
    }
    ranges.add(whole.rows.where(axis.isNull()));
    return IntStream.range(0, ranges.size())
        .mapToObj(
            i -> new Part(whole.name + ", range " + (i + 1), whole.query, ranges.get(i), null))
        .toList();
  }

  private Pull pull(Session session, ResultColumns columns) throws SQLException {
    return new Pull(pipeline.datasource(), source, session, columns, context.storage());
  }
}
