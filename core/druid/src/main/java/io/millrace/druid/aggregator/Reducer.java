package io.millrace.druid.aggregator;

import static java.util.Objects.requireNonNullElse;

import io.millrace.columns.Items;
import io.millrace.columns.NestedValue;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.RunningTotals;
import io.millrace.columns.StateColumn;
import io.millrace.columns.ValueType;
import io.millrace.druid.expression.Expression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExprType;
import org.jspecify.annotations.Nullable;

/**
 * Runs an expression aggregator.
 *
 * <p>A {@code TEXT} item is one event's fields, as a nested list. Any other is an accumulator, and
 * {@code PARTIAL} one that became null.
 */
public final class Reducer {
  private final String name;
  private final ExpressionAggregator.Reduction spec;
  private final ExprEval<?> initial;
  private final Formulas checked;
  private final Formulas unchecked;
  private final Map<String, Supplier<@Nullable Object>> values = new HashMap<>();
  private final Expr.ObjectBinding bindings = new Expression.Bindings(values);

  private record Formulas(Expr fold, Expr combine) {}

  Reducer(String name, ExpressionAggregator.Reduction spec) {
    this.name = name;
    this.spec = spec;
    Expr start = Expression.parse(spec.initial()).expr();
    Expression fold = Expression.parse(spec.fold());
    Expression combine = Expression.parse(spec.combine());
    checked = new Formulas(fold.expr(), combine.expr());
    unchecked = new Formulas(fold.unchecked(), combine.unchecked());
    if (!start.isLiteral() || !(start.getLiteralValue() instanceof Number)) {
      throw new IllegalArgumentException(
          "initialValue must be a number, since Druid stores no other result of an expression");
    }
    initial = start.eval(bindings);
  }

  ValueType type() {
    return initial.type().is(ExprType.LONG) ? ValueType.LONG : ValueType.DOUBLE;
  }

  /** Throws if the expressions fail on an event's fields, while the event can still be rejected. */
  public void tryOut(List<?> fields) {
    ExprEval<?> alone = folded(checked, initial, fields);
    // Twice the event may overflow, and then its rows are just kept apart.
    combined(unchecked, alone, alone);
  }

  /** A row on which the expressions fail does not join the rows before it. */
  RunningTotals totals(StateColumn column, int groups) {
    @Nullable ExprEval<?>[] sums = new ExprEval<?>[groups];
    Items items = new Items(column);
    return (group, row) -> {
      ExprEval<?> before = sums[group];
      try {
        sums[group] = accumulate(checked, before, items.of(row));
        return true;
      } catch (RuntimeException e) {
        sums[group] = result(items, row);
        return before == null;
      }
    };
  }

  StateColumn compact(StateColumn column) {
    StateColumn.Builder compacted = new StateColumn.Builder();
    Items items = new Items(column);
    for (int row = 0; row < column.rows(); row++) {
      compacted.startRow(row);
      if (column.length(row) < StateColumn.COMPACT_FROM_BYTES) {
        compacted.addRow(column, row);
      } else {
        reduce(items, row, compacted);
      }
    }
    return compacted.build(column.rows());
  }

  /** Adds the one item that a row's items come to, if it has any. */
  private void reduce(Items items, int row, StateColumn.Builder target) {
    ExprEval<?> result = result(items, row);
    if (result != null) {
      addResult(
          target,
          result.isNumericNull()
              ? null
              : result.type().is(ExprType.LONG)
                  ? (Number) result.asLong()
                  : (Number) result.asDouble());
    }
  }

  static void addResult(StateColumn.Builder target, @Nullable Number result) {
    if (result == null) {
      target.add(Items.Kind.PARTIAL, 0);
    } else if (result instanceof Long whole) {
      target.add(Items.Kind.LONG, Long.BYTES).putLong(whole);
    } else {
      target.add(Items.Kind.DOUBLE, Long.BYTES).putDouble(result.doubleValue());
    }
  }

  /** The column that is stored. */
  NumberColumn finish(StateColumn column) {
    NumberColumn.Builder numbers = new NumberColumn.Builder(column.rows());
    Items items = new Items(column);
    for (int row = 0; row < column.rows(); row++) {
      ExprEval<?> result = requireNonNullElse(result(items, row), initial);
      if (result.isNumericNull()) {
        numbers.setNull(row);
      } else {
        numbers.set(
            row,
            type() == ValueType.LONG
                ? result.asLong()
                : Double.doubleToLongBits(result.asDouble()));
      }
    }
    return numbers.build(column.rows());
  }

  private @Nullable ExprEval<?> result(Items items, int row) {
    try {
      return accumulate(checked, null, items.of(row));
    } catch (RuntimeException e) {
      // A block that an earlier release left in a topic was never checked, and must still be built.
      return accumulate(unchecked, null, items.of(row));
    }
  }

  private @Nullable ExprEval<?> accumulate(
      Formulas formulas, @Nullable ExprEval<?> before, Items items) {
    ExprEval<?> sum = before;
    while (items.next()) {
      if (items.kind() == Items.Kind.TEXT) {
        sum =
            folded(
                formulas,
                requireNonNullElse(sum, initial),
                (List<?>) NestedValue.decode(items.array(), items.start(), items.length()));
      } else {
        ExprEval<?> other = accumulator(items);
        sum = sum == null ? other : combined(formulas, sum, other);
      }
    }
    return sum;
  }

  private static ExprEval<?> accumulator(Items item) {
    return switch (item.kind()) {
      case LONG -> ExprEval.ofLong(item.longAt(0));
      case DOUBLE -> ExprEval.ofDouble(item.doubleValue());
      default -> ExprEval.ofLong(null);
    };
  }

  private ExprEval<?> folded(Formulas formulas, ExprEval<?> sum, List<?> fields) {
    for (int i = 0; i < fields.size(); i++) {
      Object value = fields.get(i);
      values.put(spec.fields().get(i), () -> value);
    }
    values.put(spec.accumulator(), () -> sum);
    return formulas.fold.eval(bindings);
  }

  private ExprEval<?> combined(Formulas formulas, ExprEval<?> sum, ExprEval<?> other) {
    if (!spec.foldsNulls() && (sum.value() == null || other.value() == null)) {
      return sum.value() == null ? other : sum;
    }
    values.put(spec.accumulator(), () -> sum);
    values.put(name, () -> other);
    return formulas.combine.eval(bindings);
  }
}
