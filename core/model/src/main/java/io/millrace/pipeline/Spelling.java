package io.millrace.pipeline;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Tells a slip of the keyboard from another name. */
public final class Spelling {
  private Spelling() {}

  public static boolean isNearMiss(String written, String known) {
    return distance(written, known) >= 0;
  }

  /** The candidate that a name is the nearest miss of, if any. */
  public static Optional<String> nearest(String written, Collection<String> candidates) {
    return candidates.stream()
        .filter(known -> isNearMiss(written, known))
        .min(Comparator.comparingInt(known -> distance(written, known)));
  }

  /** What a refusal of a name goes on with: a question after the nearest candidate, or nothing. */
  public static String hint(String written, Collection<String> candidates) {
    return nearest(written, candidates).map(near -> "; did you mean \"" + near + "\"?").orElse("");
  }

  private static int distance(String written, String known) {
    int edits = known.length() <= 2 ? 0 : known.length() <= 5 ? 1 : 2;
    return new LevenshteinDistance(edits)
        .apply(Ascii.toLowerCase(written), Ascii.toLowerCase(known));
  }
}
