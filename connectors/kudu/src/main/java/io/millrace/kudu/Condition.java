package io.millrace.kudu;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.chunk.BadInputException;
import io.millrace.event.BadEventException;
import io.millrace.event.TemporalValue;
import io.millrace.pipeline.Cast;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Type;
import org.apache.kudu.client.KuduPredicate;
import org.apache.kudu.client.KuduPredicate.ComparisonOp;
import org.jspecify.annotations.Nullable;

/** A part of a {@code where}. It has no negation, so a comparison with null is simply false. */
sealed interface Condition {
  boolean test(Function<String, @Nullable Object> row);

  Stream<ColumnSchema> columns();

  /** The same as a predicate of Kudu's, if it has one that means exactly this. */
  default Optional<KuduPredicate> pushed() {
    return Optional.empty();
  }

  /** The conditions that must each hold. */
  default Stream<Condition> conjuncts() {
    return Stream.of(this);
  }

  record All(List<Condition> parts) implements Condition {
    @Override
    public boolean test(Function<String, @Nullable Object> row) {
      return parts.stream().allMatch(part -> part.test(row));
    }

    @Override
    public Stream<ColumnSchema> columns() {
      return parts.stream().flatMap(Condition::columns);
    }

    @Override
    public Stream<Condition> conjuncts() {
      return parts.stream().flatMap(Condition::conjuncts);
    }
  }

  record Any(List<Condition> parts) implements Condition {
    @Override
    public boolean test(Function<String, @Nullable Object> row) {
      return parts.stream().anyMatch(part -> part.test(row));
    }

    @Override
    public Stream<ColumnSchema> columns() {
      return parts.stream().flatMap(Condition::columns);
    }

    /** Equalities of one column are an in-list. */
    @Override
    public Optional<KuduPredicate> pushed() {
      List<Object> values =
          parts.stream()
              .flatMap(
                  part ->
                      part instanceof Compare compare && compare.op == ComparisonOp.EQUAL
                          ? compare.exactValue().stream()
                          : Stream.empty())
              .toList();
      List<ColumnSchema> columns = columns().distinct().toList();
      return values.size() == parts.size()
              && columns.size() == 1
              && columns.get(0).getType() != Type.DATE
          ? Optional.of(KuduPredicate.newInListPredicate(columns.get(0), values))
          : Optional.empty();
    }
  }

  record IsNull(ColumnSchema column, boolean wanted) implements Condition {
    @Override
    public boolean test(Function<String, @Nullable Object> row) {
      return (row.apply(column.getName()) == null) == wanted;
    }

    @Override
    public Stream<ColumnSchema> columns() {
      return Stream.of(column);
    }

    @Override
    public Optional<KuduPredicate> pushed() {
      return Optional.of(
          wanted
              ? KuduPredicate.newIsNullPredicate(column)
              : KuduPredicate.newIsNotNullPredicate(column));
    }
  }

  /**
   * The operand is a decimal for a column of exact numbers, an instant for one of times, and
   * otherwise of its type.
   */
  record Compare(ColumnSchema column, ComparisonOp op, Object operand) implements Condition {
    static Compare of(ColumnSchema column, ComparisonOp op, String literal) {
      try {
        return new Compare(
            column,
            op,
            switch (column.getType()) {
              case INT8, INT16, INT32, INT64, DECIMAL -> Cast.decimal(literal);
              case UNIXTIME_MICROS, DATE -> KuduValues.instant(literal);
              case STRING, VARCHAR, BINARY -> literal;
              default -> KuduValues.forColumn(column, literal);
            });
      } catch (IllegalArgumentException e) {
        throw new BadInputException(
            "where: cannot compare the %s column %s with \"%s\""
                .formatted(
                    column.getType().getName(),
                    column.getName(),
                    BadEventException.excerpt(literal)));
      }
    }

    @Override
    public boolean test(Function<String, @Nullable Object> row) {
      Object value = row.apply(column.getName());
      if (value == null || (value instanceof Number number && Double.isNaN(number.doubleValue()))) {
        return false;
      }
      int order = order(value);
      return switch (op) {
        case LESS -> order < 0;
        case LESS_EQUAL -> order <= 0;
        case EQUAL -> order == 0;
        case GREATER_EQUAL -> order >= 0;
        case GREATER -> order > 0;
      };
    }

    @Override
    public Stream<ColumnSchema> columns() {
      return Stream.of(column);
    }

    @Override
    public Optional<KuduPredicate> pushed() {
      return exactValue().map(value -> KuduPredicate.newComparisonPredicate(column, op, value));
    }

    /** Empty if the column could not hold the operand, as an integer cannot hold 1.5. */
    private Optional<Object> exactValue() {
      Object value = operand;
      if (operand instanceof Instant time) {
        ChronoUnit unit = column.getType() == Type.DATE ? ChronoUnit.DAYS : ChronoUnit.MICROS;
        if (!time.equals(time.truncatedTo(unit))) {
          return Optional.empty();
        }
        value = TemporalValue.of(time);
      }
      try {
        return Optional.of(KuduValues.forColumn(column, value));
      } catch (IllegalArgumentException e) {
        return Optional.empty();
      }
    }

    private int order(Object value) {
      if (operand instanceof BigDecimal number) {
        return new BigDecimal(value.toString()).compareTo(number);
      }
      if (operand instanceof Instant time) {
        return ((TemporalValue) value).toInstant().compareTo(time);
      }
      if (operand instanceof Number number) {
        // Adding zero makes -0.0 equal to 0.0.
        return Double.compare(((Number) value).doubleValue() + 0.0, number.doubleValue() + 0.0);
      }
      if (operand instanceof Boolean flag) {
        return ((Boolean) value).compareTo(flag);
      }
      return Arrays.compareUnsigned(
          value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8),
          operand.toString().getBytes(UTF_8));
    }
  }
}
