package io.millrace.event;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.columns.ExactIntegers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The slots and expressions of a {@code flattenSpec}, bound to an event's fields. */
final class Flattener {
  private static final ObjectMapper TREES =
      new ObjectMapper().registerModule(ExactIntegers.writing());

  private final Function<String, Field> fields;
  private final List<Field> scratch = new ArrayList<>();
  private final ListMultimap<String, Flatten.Chain> chainsByRootKey = ArrayListMultimap.create();
  private final Map<Field, Function<JsonNode, @Nullable Object>> expressions =
      new LinkedHashMap<>();
  private final Set<String> treeKeys = new HashSet<>();
  private final Map<String, @Nullable Object> document = new LinkedHashMap<>();
  private boolean needsWholeTree;

  /** {@code fields} has one for each of the rules. */
  Flattener(List<Flatten.Rule> rules, Function<String, Field> fields) {
    this.fields = fields;
    for (Flatten.Rule rule : rules) {
      if (rule instanceof Flatten.Chain chain) {
        chainsByRootKey.put(chain.keys().get(0), chain);
      } else if (rule instanceof Flatten.Computed computed) {
        expressions.put(fields.apply(computed.name()), computed.extractor().bind());
        needsWholeTree |= computed.rootKey() == null;
        treeKeys.add(requireNonNullElse(computed.rootKey(), ""));
      }
    }
  }

  /**
   * The slot of a top-level key, which also fills {@code own}, or null if nothing reads the key.
   */
  @Nullable Slot slot(String key, @Nullable Field own) {
    List<Flatten.Chain> chains = chainsByRootKey.get(key);
    boolean inTree = needsWholeTree || treeKeys.contains(key);
    if (own == null && chains.isEmpty() && !inTree) {
      return null;
    }
    Slot slot = slot(own, chains, 1);
    if (inTree) {
      slot.addReader(value -> document.put(key, value));
    }
    return slot;
  }

  /** Runs the expressions on the event that was just read. */
  void finishEvent() {
    if (expressions.isEmpty()) {
      return;
    }
    JsonNode tree = TREES.valueToTree(document);
    expressions.forEach(
        (field, expression) -> {
          try {
            field.set(expression.apply(tree));
          } catch (RuntimeException | StackOverflowError e) {
            throw new BadEventException(
                BadEventException.Kind.TRANSFORM,
                field.name(),
                "flattening \"%s\" failed: %s"
                    .formatted(
                        field.name(),
                        BadEventException.excerpt(Throwables.getRootCause(e).getMessage())));
          }
        });
  }

  void clearEvent() {
    document.clear();
    for (int i = 0; i < scratch.size(); i++) {
      scratch.get(i).setNull();
    }
  }

  /** The slots so far will not be used again. */
  void forgetSlots() {
    scratch.clear();
    document.clear();
  }

  /** A slot for the place that the chains have reached after some of their keys. */
  private Slot slot(@Nullable Field own, List<Flatten.Chain> chains, int depth) {
    List<Field> targets = new ArrayList<>();
    if (own != null) {
      targets.add(own);
    }
    ListMultimap<String, Flatten.Chain> deeper = ArrayListMultimap.create();
    for (Flatten.Chain chain : chains) {
      if (chain.keys().size() == depth) {
        targets.add(fields.apply(chain.name()));
      } else {
        deeper.put(chain.keys().get(depth), chain);
      }
    }
    Field first = targets.isEmpty() ? new Field("") : targets.get(0);
    if (targets.isEmpty()) {
      scratch.add(first);
    }
    Slot slot = new Slot(first, !targets.isEmpty());
    targets.stream().skip(1).forEach(other -> slot.addReader(other::set));
    deeper.keySet().forEach(key -> slot.addChild(key, slot(null, deeper.get(key), depth + 1)));
    return slot;
  }
}
