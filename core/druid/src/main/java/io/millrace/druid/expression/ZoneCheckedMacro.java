package io.millrace.druid.expression;

import com.google.common.collect.ImmutableMap;
import io.millrace.druid.time.Times;
import java.util.List;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.ExprMacroTable;

/** Refuses a time zone that Druid's time functions would silently take for UTC. */
record ZoneCheckedMacro(ExprMacroTable.ExprMacro macro) implements ExprMacroTable.ExprMacro {
  private static final ImmutableMap<String, Integer> ZONE_ARGUMENT =
      ImmutableMap.of(
          "timestamp_format", 2,
          "timestamp_extract", 2,
          "timestamp_floor", 3,
          "timestamp_ceil", 3,
          "timestamp_shift", 3);

  @Override
  public String name() {
    return macro.name();
  }

  @Override
  public Expr apply(List<Expr> arguments) {
    int position = ZONE_ARGUMENT.getOrDefault(name(), arguments.size());
    if (position < arguments.size()
        && arguments.get(position).isLiteral()
        && arguments.get(position).getLiteralValue() instanceof String zone) {
      Times.zone(zone);
    }
    return macro.apply(arguments);
  }
}
