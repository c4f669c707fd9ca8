package io.millrace.control;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.google.common.base.Throwables;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.druid.time.Times;
import io.millrace.fleet.stage.Problems;
import jakarta.ws.rs.BadRequestException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a request holds, whatever content type it claims. What cannot be read is a bad
 * request.
 */
final class Bodies {
  private Bodies() {}

  static <T> T read(byte @Nullable [] body, Class<T> type) {
    try {
      return Optional.ofNullable(Json.read(requireNonNullElse(body, new byte[0]), type))
          .orElseThrow(() -> new IllegalArgumentException("it is null"));
    } catch (IllegalArgumentException e) {
      boolean shape = Throwables.getRootCause(e) instanceof MismatchedInputException;
      throw new BadRequestException(
          shape
              ? "the body must be a JSON "
                  + (type.isArray() ? "list" : "object")
                  + " of the form that /q/openapi shows"
              : "the body is not as expected: " + Problems.describe(e));
    }
  }

  static <T> List<T> list(byte @Nullable [] body, Class<T[]> type) {
    List<T> list = Arrays.asList(read(body, type));
    if (list.contains(null)) {
      throw new BadRequestException("the body is not as expected: the list has a null");
    }
    return list;
  }

  /** In a path, Druid writes the slash as an underscore. None is all time. */
  static Interval interval(@Nullable String text) {
    try {
      return text == null ? Interval.ETERNITY : Times.interval(text.replace('_', '/'));
    } catch (IllegalArgumentException e) {
      throw new BadRequestException(
          "\"" + text + "\" is not an interval such as 2025-01-01/2025-02-01");
    }
  }
}
