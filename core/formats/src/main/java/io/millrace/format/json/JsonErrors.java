package io.millrace.format.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Ascii;
import java.io.IOException;
import org.apache.commons.lang3.StringUtils;

/** Jackson's messages, without their advice to programmers. */
public final class JsonErrors {
  private static final String[] ADVICE = {
    ": was expecting (JSON",
    " (start marker",
    " (for Object starting",
    " (for Array starting",
    " (for root starting",
    ", from `",
    " at [Source",
    ": enable `",
    " (not recognized as one"
  };

  private JsonErrors() {}

  public static String describe(IOException error) {
    String message =
        String.valueOf(
            error instanceof JsonProcessingException invalid
                ? invalid.getOriginalMessage()
                : error.getMessage());
    int advice = StringUtils.indexOfAny(message, ADVICE);
    return Ascii.truncate(advice < 0 ? message : message.substring(0, advice), 160, "...");
  }
}
