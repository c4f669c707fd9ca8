package io.millrace.druid.query;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.druid.error.DruidException;
import org.apache.druid.query.QueryException;
import org.jspecify.annotations.Nullable;

/** Finds out what went wrong, under the layers in which Druid and Jackson wrap it. */
final class Failures {
  private static final Pattern UNKNOWN_FUNCTION =
      Pattern.compile("function '(\\w+)' is not defined");

  private Failures() {}

  static QueryFailure of(Throwable thrown) {
    List<Throwable> causes = Lists.reverse(Throwables.getCausalChain(thrown));
    return causes.stream()
        .map(Failures::known)
        .filter(Objects::nonNull)
        .findFirst()
        .orElseGet(
            () ->
                new QueryFailure(
                    500,
                    QueryException.UNKNOWN_EXCEPTION_ERROR_CODE,
                    requireNonNullElse(causes.get(0).getMessage(), causes.get(0).toString()),
                    causes.get(0)));
  }

  private static @Nullable QueryFailure known(Throwable cause) {
    Matcher function = UNKNOWN_FUNCTION.matcher(String.valueOf(cause.getMessage()));
    if (cause instanceof QueryFailure ours) {
      return ours;
    } else if (function.find()) {
      return QueryFailure.unsupported("the function " + function.group(1) + "()");
    } else if (cause instanceof LinkageError) {
      return QueryFailure.unsupported("what needs " + cause.getMessage());
    } else if (cause instanceof JacksonException json) {
      return new QueryFailure(
          400, QueryException.JSON_PARSE_ERROR_CODE, json.getOriginalMessage(), json);
    } else if (cause instanceof QueryException query && query.getErrorCode() != null) {
      return new QueryFailure(
          query.getFailType().getExpectedStatus(), query.getErrorCode(), query.getMessage(), query);
    } else if (cause instanceof DruidException druid) {
      return new QueryFailure(druid.getStatusCode(), "druidException", druid.getMessage(), druid);
    }
    return null;
  }
}
