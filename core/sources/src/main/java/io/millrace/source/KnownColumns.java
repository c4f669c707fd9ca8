package io.millrace.source;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import io.millrace.chunk.BadInputException;
import io.millrace.columns.Schema;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Spelling;
import java.util.List;
import java.util.Set;

/** Holds a spec against an input whose columns are known before it is read. */
public final class KnownColumns {
  private KnownColumns() {}

  /**
   * Refuses a field that would always be null. Another part of the source, a morphline or an Addax
   * writer may bring any.
   */
  public static void require(
      Pipeline pipeline, String input, List<String> columns, Set<String> alsoRead) {
    if (pipeline.source().parts().size() > 1
        || pipeline.format() instanceof Format.Positional
        || pipeline.transforms().morphline() != null) {
      return;
    }
    for (String field : Sets.union(pipeline.inputFields(), alsoRead)) {
      boolean supplied =
          columns.contains(field)
              || pipeline.transforms().expressions().containsKey(field)
              || (pipeline.isTime(field)
                  ? pipeline.segments().time().whenMissing() != null
                  : field.equals(Schema.TIME_NAME))
              || pipeline.columns().dimensions().stream()
                  .anyMatch(
                      rule ->
                          rule.dimension().name().equals(field) && !rule.coordinates().isEmpty());
      if (!supplied) {
        throw new BadInputException(
            "the spec reads a field that would always be null: "
                + absence(input, field, columns, pipeline.inputFields()));
      }
    }
  }

  /** Names the nearest of the columns that are not taken. */
  public static String absence(String input, String name, List<String> columns, Set<String> taken) {
    return input
        + " has no column \""
        + name
        + "\"; "
        + Spelling.nearest(name, columns.stream().filter(each -> !taken.contains(each)).toList())
            .map(near -> "did you mean \"" + near + "\"?")
            .orElse("it has " + Ascii.truncate(String.join(", ", columns), 500, "..."));
  }
}
