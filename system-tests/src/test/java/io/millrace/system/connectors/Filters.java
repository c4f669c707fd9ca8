package io.millrace.system.connectors;

import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Random rows, and random conditions on them as SQL and as Java. A backquote stands for a single
 * quote.
 */
final class Filters {
  private static final List<String> WORDS = List.of("a", "a b", "it's", "or", "é");
  private static final List<String> OPERATORS = List.of("=", "!=", "<", "<=", ">", ">=");

  private Filters() {}

  record Lot(int id, Integer n, String word) {
    String line() {
      return (id + "\t" + n + "\t" + word).replace("null", "NULL");
    }
  }

  record Filter(String sql, Predicate<Lot> keeps) {}

  static List<Lot> lots(Random random) {
    return IntStream.range(0, 80)
        .mapToObj(
            id ->
                new Lot(
                    id,
                    id % 7 == 0 ? null : random.nextInt(-4, 5),
                    id % 5 == 0 ? null : any(random, WORDS)))
        .toList();
  }

  static Filter filter(Random random, int depth) {
    if (depth > 0 && random.nextInt(3) > 0) {
      Filter left = filter(random, depth - 1);
      Filter right = filter(random, depth - 1);
      return random.nextBoolean()
          ? new Filter("(" + left.sql + " AND " + right.sql + ")", left.keeps.and(right.keeps))
          : new Filter("(" + left.sql + " or " + right.sql + ")", left.keeps.or(right.keeps));
    }
    boolean not = random.nextBoolean();
    String negation = not ? "NOT " : "";
    int low = random.nextInt(-4, 3);
    String operator = any(random, OPERATORS);
    String word = any(random, WORDS);
    double bound = any(random, List.of(-1.0, 0.0, 1.5, 2.0, 300.0));
    return switch (random.nextInt(5)) {
      case 0 -> new Filter("word IS " + negation + "NULL", lot -> (lot.word == null) != not);
      case 1 ->
          new Filter(
              "n %sIN (%d, 3)".formatted(negation, low),
              lot -> lot.n != null && (lot.n == low || lot.n == 3) != not);
      case 2 ->
          new Filter(
              "n %sBETWEEN %d AND 2".formatted(negation, low),
              lot -> lot.n != null && (lot.n >= low && lot.n <= 2) != not);
      case 3 ->
          new Filter(
              "word " + operator + " `" + word.replace("'", "``") + "`",
              lot -> lot.word != null && holds(operator, lot.word.compareTo(word)));
      default ->
          new Filter(
              "n" + operator + bound,
              lot -> lot.n != null && holds(operator, Double.compare(lot.n, bound)));
    };
  }

  private static boolean holds(String operator, int order) {
    return switch (operator) {
      case "=" -> order == 0;
      case "!=" -> order != 0;
      case "<" -> order < 0;
      case "<=" -> order <= 0;
      case ">" -> order > 0;
      default -> order >= 0;
    };
  }

  private static <T> T any(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
