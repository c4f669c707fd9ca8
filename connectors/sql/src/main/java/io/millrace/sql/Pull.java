package io.millrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.millrace.catalog.CommitPrecondition;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.Watermark;
import io.millrace.chunk.BadInputException;
import io.millrace.druid.time.Times;
import io.millrace.spec.Redaction;
import io.millrace.storage.DeepStorage;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Works out which rows of a query are new.
 *
 * <p>A row may commit after others with a higher watermark, so each pull reads the last one's
 * look-back again, and leaves out the rows that it listed there. It lists its own before it reads
 * any, and stores only those. A row that commits later is left for the next pull.
 */
final class Pull {
  private static final String USUAL_TIME_BACK = "PT1H";
  private static final String USUAL_NUMBER_BACK = "100000";

  private final String datasource;
  private final Increment spec;
  private final String fingerprint;
  private final Session session;
  private final Supplier<DeepStorage> storage;
  private final Axis axis;
  private final BigDecimal lookBack;

  /** The watermark's column, and then the keys. */
  private final List<ResultColumns.Entry> identity = new ArrayList<>();

  /**
   * What one job reads.
   *
   * @param isTail whether some of the query's rows are left out
   * @param surelyNew the rows between the two look-backs
   * @param overlap the rows in either, and those that have no watermark
   */
  record Plan(
      CommitPrecondition.Pulled move,
      boolean isTail,
      @Nullable Query surelyNew,
      @Nullable Query overlap) {}

  Pull(
      String datasource,
      SqlSource source,
      Session session,
      ResultColumns columns,
      Supplier<DeepStorage> storage)
      throws SQLException {
    this.datasource = datasource;
    spec = requireNonNull(source.increment());
    String origin =
        StringUtils.substringBefore(source.database().url().reveal(), "?")
            + " "
            + StringUtils.normalizeSpace(source.queries().get(0));
    fingerprint =
        Hashing.sha256().hashString(Redaction.of(origin), UTF_8).toString().substring(0, 12);
    this.session = session;
    this.storage = storage;
    axis = Axis.of(session, columns, spec.column(), "incremental.column", true);
    identity.add(axis.column());
    spec.keyColumns().stream()
        .sorted()
        .forEach(key -> identity.add(columns.get(key, "incremental.keyColumns")));
    String back =
        requireNonNullElse(spec.lookBack(), axis.isTime() ? USUAL_TIME_BACK : USUAL_NUMBER_BACK);
    if (back.startsWith("P") != axis.isTime()) {
      throw new BadInputException(
          "incremental.lookBack must be "
              + (axis.isTime() ? "a period such as PT1H" : "a number")
              + ", to suit the column "
              + axis.sql());
    }
    lookBack =
        axis.isTime() ? BigDecimal.valueOf(Times.period(back).toMillis(), 3) : new BigDecimal(back);
  }

  /**
   * The rows must be planned in a later transaction than this, so as to see all that was written by
   * those that the start no longer waits for.
   */
  LookBackHold.Start start(Query whole, Watermark from) throws SQLException, IOException {
    Query rows = wanted(whole);
    BigDecimal low = value(from.low());
    BigDecimal mark = mark(rows, from);
    BigDecimal due = mark == null ? null : lowOf(mark);
    if (due == null || (low != null && due.compareTo(low) <= 0)) {
      return new LookBackHold.Start(low, null);
    }
    return session.dialect() != Dialect.POSTGRESQL
        ? new LookBackHold.Start(due, null)
        : new LookBackHold(session, axis).start(rows, from, due);
  }

  Plan plan(Query whole, Watermark from, LookBackHold.Start start)
      throws SQLException, IOException {
    Query rows = wanted(whole);
    Watermark to =
        new Watermark(
            fingerprint,
            columns(),
            print(mark(rows, from)),
            print(start.low()),
            from.seen(),
            start.hold(),
            new MissedRows(session, axis).audit(rows, from.audit(), start.low()));
    Seen seen = list(rows.where(inLookBack(to)));
    if (to.equals(from) && seen.hasSameRows(Seen.read(storage.get(), from.seen()))) {
      return new Plan(new CommitPrecondition.Pulled(from, from), true, null, null);
    }
    return new Plan(
        new CommitPrecondition.Pulled(from, to.listing(seen.write(storage.get(), datasource))),
        spec.startAfter() != null || !from.equals(Watermark.NONE),
        between(rows, value(from.mark()), start.low()),
        rows.where(inLookBack(from) + " OR " + inLookBack(to)));
  }

  /** Keeps the rows of an overlap that belong to this pull. */
  SqlChunks.Sieve sieve(CommitPrecondition.Pulled move) throws IOException {
    Seen stored = Seen.read(storage.get(), move.from().seen());
    Seen listed = Seen.read(storage.get(), move.to().seen());
    BigDecimal low = value(move.to().low());
    int[] indexes = identity.stream().mapToInt(ResultColumns.Entry::index).toArray();
    return row -> {
      long hash = hash(row, indexes);
      BigDecimal value = axis.read(row, indexes[0]);
      boolean due = listed.take(hash) || (value != null && low != null && value.compareTo(low) < 0);
      return !stored.take(hash) && due;
    };
  }

  Watermark stored() throws IOException {
    Watermark stored = new Manifests(storage.get()).load(datasource).watermark();
    if (!stored.equals(Watermark.NONE) && !stored.columns().equals(columns())) {
      throw new BadInputException(
          "earlier pulls went by %s, and this one by %s; to start again, use `millrace supervisor reset %s --all`"
              .formatted(stored.columns(), columns(), datasource));
    }
    if (!stored.equals(Watermark.NONE)
        && !stored.query().equals(fingerprint)
        && !stored.query().equals(spec.continues())) {
      throw new BadInputException(
          ("the watermark of %s is that of another query or database, and a datasource has only one. If this query has the same rows, "
                  + "set incremental.continues to \"%s\"; to add other rows, pull them all with one query")
              .formatted(datasource, stored.query()));
    }
    return stored;
  }

  private Query wanted(Query whole) {
    String after = spec.startAfter();
    return after == null
        ? whole
        : whole.where(axis.is(">", axis.parse(after, "incremental.startAfter")));
  }

  private @Nullable BigDecimal mark(Query rows, Watermark from) throws SQLException {
    return higher(value(from.mark()), highest(rows.from(axis, value(from.low()))));
  }

  private String columns() {
    return axis.column().label()
        + " and the keys "
        + Lists.transform(identity.subList(1, identity.size()), ResultColumns.Entry::label);
  }

  /** A row that has no watermark stays in the look-back for good. */
  private String inLookBack(Watermark watermark) {
    BigDecimal low = value(watermark.low());
    BigDecimal mark = value(watermark.mark());
    if (mark == null) {
      return axis.isNull();
    }
    return (low == null ? "" : axis.is(">=", low) + " AND ")
        + axis.is("<=", mark)
        + " OR "
        + axis.isNull();
  }

  private @Nullable Query between(
      Query rows, @Nullable BigDecimal oldMark, @Nullable BigDecimal low) {
    if (low == null || (oldMark != null && low.compareTo(oldMark) <= 0)) {
      return null;
    }
    Query under = rows.where(axis.is("<", low));
    return oldMark == null ? under : under.where(axis.is(">", oldMark));
  }

  /** One row that is dated years ahead must not put all later ones behind the look-back. */
  private BigDecimal lowOf(BigDecimal mark) {
    return axis.floor(
        (axis.isTime() ? mark.min(Axis.seconds(Instant.now())) : mark).subtract(lookBack));
  }

  private @Nullable BigDecimal highest(Query rows) throws SQLException {
    try (ResultSet highest = session.query(rows.select("MAX(" + axis.sql() + ")"))) {
      highest.next();
      BigDecimal value = axis.read(highest, 1);
      if (value == null && highest.getString(1) != null) {
        throw new BadInputException(
            "the column "
                + axis.sql()
                + " holds "
                + highest.getString(1)
                + ", which cannot be a watermark; leave those rows out of the query");
      }
      return value;
    }
  }

  private Seen list(Query rows) throws SQLException {
    List<String> columns = new ArrayList<>();
    for (ResultColumns.Entry column : identity) {
      columns.add(session.quoted(column.label()));
    }
    int[] indexes = IntStream.rangeClosed(1, columns.size()).toArray();
    LongArrayList hashes = new LongArrayList();
    ResultSet row = session.query(rows.select(String.join(", ", columns)));
    row.setFetchSize(10_000);
    while (row.next()) {
      if (hashes.size() == Seen.MAX_ROWS) {
        throw new BadInputException(
            "over %,d rows lie in the look-back or have no watermark; shorten incremental.lookBack"
                .formatted(Seen.MAX_ROWS));
      }
      hashes.add(hash(row, indexes));
    }
    return new Seen(hashes.toLongArray());
  }

  /** Hashes are stored, so how they are made is part of the catalog's format. */
  private long hash(ResultSet row, int[] indexes) throws SQLException {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    for (int i = 0; i < indexes.length; i++) {
      Object value = identity.get(i).type().readKey(row, indexes[i]);
      byte[] bytes = value instanceof byte[] raw ? raw : String.valueOf(value).getBytes(UTF_8);
      hasher.putInt(value == null ? -1 : bytes.length).putBytes(bytes);
    }
    return hasher.hash().asLong();
  }

  private @Nullable BigDecimal value(@Nullable String stored) {
    return stored == null ? null : axis.stored(stored);
  }

  private @Nullable String print(@Nullable BigDecimal value) {
    return value == null ? null : axis.print(value);
  }

  private static @Nullable BigDecimal higher(@Nullable BigDecimal one, @Nullable BigDecimal other) {
    return one == null || (other != null && other.compareTo(one) > 0) ? other : one;
  }
}
