package io.millrace.ingest;

import io.millrace.columns.ExactIntegers;
import io.millrace.druid.expression.Arithmetic;
import io.millrace.event.Field;
import java.util.function.Function;

/**
 * Does arithmetic on plain numbers without allocating. Whatever else it meets, such as a null, a
 * list, an overflow or a division of longs by zero, it leaves to the expression itself.
 */
abstract class Calculator {
  private static final int MAX_TEXT_LENGTH = 18;
  private static final int MAX_EXACT_LENGTH = 16;

  protected final Field result = new Field("");

  static Calculator of(Arithmetic shape, Function<String, InputField> inputs) {
    if (shape instanceof Arithmetic.Operation operation) {
      return new Operation(
          of(operation.left(), inputs), operation.operator(), of(operation.right(), inputs));
    }
    if (shape instanceof Arithmetic.Cast cast) {
      return new Cast(of(cast.operand(), inputs), cast.whole());
    }
    if (shape instanceof Arithmetic.Named named) {
      return new Operand(inputs.apply(named.field()));
    }
    Field constant = new Field("");
    constant.set(((Arithmetic.Constant) shape).value());
    return new Operand(new InputField(constant));
  }

  /** Returns whether it has found the value for the current event, and put it in the field. */
  final boolean fill(Field field) {
    Field value = calculate();
    if (value.kind() == Field.Kind.LONG) {
      field.setLong(value.longValue());
    } else if (value.kind() == Field.Kind.DOUBLE) {
      field.setDouble(value.doubleValue());
    }
    return isNumber(value);
  }

  /** Only a number counts as an answer. */
  abstract Field calculate();

  private static boolean isNumber(Field field) {
    return field.kind() == Field.Kind.LONG || field.kind() == Field.Kind.DOUBLE;
  }

  private static double asDouble(Field number) {
    return number.kind() == Field.Kind.LONG ? (double) number.longValue() : number.doubleValue();
  }

  private static final class Operand extends Calculator {
    private final InputField input;

    Operand(InputField input) {
      this.input = input;
    }

    @Override
    Field calculate() {
      return input.get();
    }
  }

  private static final class Cast extends Calculator {
    private final Calculator operand;
    private final boolean whole;

    Cast(Calculator operand, boolean whole) {
      this.operand = operand;
      this.whole = whole;
    }

    @Override
    Field calculate() {
      Field value = operand.calculate();
      if (value.kind() == Field.Kind.TEXT) {
        parse(value);
        value = result;
      }
      if (!isNumber(value)) {
        result.setNull();
      } else if (!whole) {
        result.setDouble(asDouble(value));
      } else if (value.kind() == Field.Kind.LONG) {
        result.setLong(value.longValue());
      } else if (ExactIntegers.fitsLong(value.doubleValue())) {
        result.setLong((long) value.doubleValue());
      } else {
        result.setNull();
      }
      return result;
    }

    /** As in Druid, a long is tried first. */
    private void parse(Field text) {
      result.setNull();
      long integer = PlainNumbers.plainLong(text);
      if (integer != PlainNumbers.NOT_PLAIN) {
        result.setLong(integer);
        return;
      }
      double real = PlainNumbers.plainDouble(text);
      if (text.length() <= MAX_TEXT_LENGTH && isSettled(text, real)) {
        result.setDouble(real);
      }
    }

    /** A zero's sign depends on its spelling, and a double rounds what is past 15 digits. */
    private boolean isSettled(Field text, double real) {
      return whole
          ? text.length() <= MAX_EXACT_LENGTH && Math.abs(real) < 1e15
          : !Double.isNaN(real) && Double.compare(real, -0.0) != 0;
    }
  }

  private static final class Operation extends Calculator {
    private final Calculator left;
    private final char operator;
    private final Calculator right;

    Operation(Calculator left, char operator, Calculator right) {
      this.left = left;
      this.operator = operator;
      this.right = right;
    }

    @Override
    Field calculate() {
      Field first = left.calculate();
      Field second = right.calculate();
      if (!isNumber(first) || !isNumber(second)) {
        result.setNull();
      } else if (first.kind() == Field.Kind.DOUBLE || second.kind() == Field.Kind.DOUBLE) {
        result.setDouble(apply(asDouble(first), asDouble(second)));
      } else {
        try {
          result.setLong(apply(first.longValue(), second.longValue()));
        } catch (ArithmeticException e) {
          result.setNull();
        }
      }
      return result;
    }

    private double apply(double first, double second) {
      return switch (operator) {
        case '+' -> first + second;
        case '-' -> first - second;
        case '*' -> first * second;
        default -> first / second;
      };
    }

    private long apply(long first, long second) {
      return switch (operator) {
        case '+' -> Math.addExact(first, second);
        case '-' -> Math.subtractExact(first, second);
        case '*' -> Math.multiplyExact(first, second);
        default -> second == -1 ? Math.negateExact(first) : first / second;
      };
    }
  }
}
