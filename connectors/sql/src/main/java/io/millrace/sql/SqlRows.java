package io.millrace.sql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Split;
import io.millrace.chunk.UnreachableException;
import io.millrace.event.BadEventException;
import io.millrace.event.Row;
import io.millrace.pipeline.RowSink;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Writes rows to a table. A field goes in the column of its name, in any letter case. */
final class SqlRows implements RowSink {
  /**
   * A bad value, a broken constraint or check, a trigger's veto, and what MySQL files under none of
   * those.
   */
  private static final Pattern FAULT_OF_A_ROW = Pattern.compile("(2[123]|4[45]|P0|01|54)...|HY000");

  private final SqlSink spec;
  private final List<ClassLoader> plugins;
  private @Nullable Session session;
  private @Nullable TargetTable table;

  /** A row's statement, and the place of the row in its batch. */
  private record Pending(int index, TargetTable.Change change) {}

  SqlRows(SqlSink spec, List<ClassLoader> plugins) {
    this.spec = spec;
    this.plugins = plugins;
  }

  @Override
  public void check() {
    var unused = write(List.of());
  }

  /** The statements come first, since they may make the table. */
  @Override
  public void beginJob(List<Split> inputs) {
    run(spec.before());
    check();
  }

  @Override
  public void endJob() {
    run(spec.after());
  }

  @Override
  public Map<Integer, String> write(List<Row> rows) {
    Map<Integer, String> refused = new HashMap<>();
    Session open = session != null ? session : new Session(spec.database(), plugins);
    try {
      if (session == null || table == null) {
        open.beginWriting();
        table = new TargetTable(open, spec);
        session = open;
      } else if (rows.stream().anyMatch(table::lacksColumnFor)) {
        // The column may have been added since.
        table = new TargetTable(open, spec);
      }
      List<Pending> batch = new ArrayList<>();
      for (int index = 0; index < rows.size(); index++) {
        try {
          batch.add(new Pending(index, table.change(rows.get(index))));
        } catch (BadEventException e) {
          refused.put(index, e.reason());
        }
      }
      commitOrDivide(open, batch, refused);
      return refused;
    } catch (SQLException | BadInputException e) {
      open.close();
      session = null;
      throw e instanceof SQLException failure ? open.failure(failure) : (BadInputException) e;
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(session);
  }

  private void run(List<String> statements) {
    if (statements.isEmpty()) {
      return;
    }
    try (Session own = new Session(spec.database(), plugins)) {
      try {
        own.beginWriting();
        for (String statement : statements) {
          own.execute(statement);
        }
        own.commit();
      } catch (SQLException e) {
        throw own.failure(e);
      }
    }
  }

  /** A batch is one transaction, so its halves can be tried without repeating a row. */
  private void commitOrDivide(Session open, List<Pending> batch, Map<Integer, String> refused)
      throws SQLException {
    try {
      for (int from = 0, to = 1; from < batch.size(); from = to++) {
        while (to < batch.size()
            && batch.get(to).change.sql().equals(batch.get(from).change.sql())) {
          to++;
        }
        requireNonNull(table).execute(Lists.transform(batch.subList(from, to), Pending::change));
      }
      open.commit();
    } catch (SQLException e) {
      SQLException cause = requireNonNullElse(e.getNextException(), e);
      BadInputException failure = open.failure(cause);
      if (failure instanceof UnreachableException
          || !FAULT_OF_A_ROW.matcher(Strings.nullToEmpty(cause.getSQLState())).matches()) {
        throw cause;
      }
      open.rollback();
      if (batch.size() == 1) {
        refused.put(batch.get(0).index, "the database refused it: " + failure.getMessage());
      } else {
        commitOrDivide(open, batch.subList(0, batch.size() / 2), refused);
        commitOrDivide(open, batch.subList(batch.size() / 2, batch.size()), refused);
      }
    }
  }
}
