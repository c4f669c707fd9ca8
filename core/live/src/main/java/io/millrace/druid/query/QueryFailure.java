package io.millrace.druid.query;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/** A query has no answer, or only the start of one. */
public final class QueryFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;
  private final String code;

  /** The fields that a Broker reads. */
  record Body(String error, @Nullable String errorMessage, String errorClass) {}

  QueryFailure(int status, String code, @Nullable String message, @Nullable Throwable cause) {
    super(message, cause);
    this.status = status;
    this.code = code;
  }

  /** For what Druid's own servers may be able to run. */
  static QueryFailure unsupported(String what) {
    return new QueryFailure(
        501,
        "Unsupported query",
        ("Millrace's realtime service cannot run %s. To use that on this datasource,"
                + " set tuningConfig.live: false in its spec.")
            .formatted(what),
        null);
  }

  static QueryFailure cancelled() {
    return new QueryFailure(500, "Query cancelled", "the query was cancelled", null);
  }

  static QueryFailure timedOut() {
    return new QueryFailure(504, "Query timeout", "the query timed out on live rows", null);
  }

  /** The HTTP status that Druid has for it. */
  public int status() {
    return status;
  }

  /** Druid's error reply. */
  public byte[] body(Encoding encoding) {
    return encoding.write(
        new Body(code, getMessage(), requireNonNullElse(getCause(), this).getClass().getName()));
  }
}
