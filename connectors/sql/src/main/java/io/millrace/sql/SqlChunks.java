package io.millrace.sql;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.RowWriter;
import io.millrace.event.Event;
import io.millrace.format.RecordChunks;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.SplitReader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Set;

/** Reads the columns of a cursor that a spec uses, as typed rows. */
final class SqlChunks extends RecordChunks implements SplitReader {
  /** A driver holds one fetch in memory, so the wider the rows, the fewer it is asked for. */
  private static final long FETCH_BYTES = 1 << 20;

  private static final int MAX_FETCH_ROWS = 10_000;

  private final Session session;
  private final ResultSet rows;
  private final Sieve sieve;
  private final ResultColumns.Entry[] used;
  private final boolean[] asText;
  private final int[] unreadWide;
  private final Framing framing;
  private final RowWriter out = new RowWriter(records);
  private int leftInFetch = 1;

  /** Chooses rows. */
  interface Sieve {
    boolean keeps(ResultSet row) throws SQLException;
  }

  SqlChunks(
      Pipeline pipeline, Session session, ResultSet rows, ResultColumns columns, Sieve sieve) {
    super(Chunk.Place.START);
    this.session = session;
    this.rows = rows;
    this.sieve = sieve;
    Event event = pipeline.newInputEvent();
    used =
        columns.all().stream()
            .filter(column -> event.reads(column.name()))
            .map(column -> column.readBy(pipeline))
            .toArray(ResultColumns.Entry[]::new);
    asText = new boolean[used.length];
    for (int i = 0; i < used.length; i++) {
      asText[i] =
          pipeline.format() instanceof Format.Positional
              || pipeline.columns().storesAsText(used[i].name());
    }
    unreadWide =
        columns.all().stream()
            .filter(
                column ->
                    !event.reads(column.name())
                        && Set.of(SqlType.TEXT, SqlType.BYTES, SqlType.JSON)
                            .contains(column.type()))
            .mapToInt(ResultColumns.Entry::index)
            .toArray();
    framing =
        new Framing.TypedRows(
            Arrays.stream(used).map(ResultColumns.Entry::name).toList(),
            columns.names().stream().filter(name -> !event.reads(name)).toList());
  }

  @Override
  protected boolean readNext() {
    try {
      do {
        if (!rows.next()) {
          return false;
        }
      } while (!sieve.keeps(rows));
      out.beginRow();
      for (int i = 0; i < used.length; i++) {
        used[i].type().copy(rows, used[i].index(), asText[i], out);
      }
      out.endRow();
      if (--leftInFetch == 0) {
        fitFetchToRow();
      }
      return true;
    } catch (SQLException e) {
      throw session.failure(e);
    }
  }

  @Override
  protected Framing framing() {
    return framing;
  }

  @Override
  public long storedBytesRead() {
    return 0;
  }

  @Override
  public void close() {
    session.close();
  }

  /**
   * Fetches grow by steps, so that one narrow row cannot ask for thousands of wide ones at once.
   */
  private void fitFetchToRow() throws SQLException {
    long bytes = 1L + records.lastSize();
    for (int column : unreadWide) {
      bytes +=
          session.dialect().hasRawText()
              ? requireNonNullElse(rows.getBytes(column), new byte[0]).length
              : 0;
    }
    leftInFetch =
        (int)
            Longs.constrainToRange(
                Math.min(FETCH_BYTES / bytes, 4L * rows.getFetchSize()), 1, MAX_FETCH_ROWS);
    rows.setFetchSize(leftInFetch);
  }
}
