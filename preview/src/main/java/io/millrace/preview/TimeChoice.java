package io.millrace.preview;

import org.jspecify.annotations.Nullable;

/**
 * What a user has said about the events' time. A {@link Proposal} guesses the rest.
 *
 * @param constant the time of every event, for data that has none
 */
public record TimeChoice(
    @Nullable String column, @Nullable String format, @Nullable String constant) {
  public static final TimeChoice GUESS = new TimeChoice(null, null, null);

  public TimeChoice {
    if (constant != null && (column != null || format != null)) {
      throw new IllegalArgumentException("give a time column or a constant time, and not both");
    }
    if (format != null && column == null) {
      throw new IllegalArgumentException("a time format needs a time column");
    }
  }

  /**
   * The sample has no time that fits the choice. The caller knows how its user can make another.
   */
  public static final class NoTimeException extends RuntimeException {
    private static final long serialVersionUID = 1;

    NoTimeException(String message) {
      super(message);
    }
  }
}
