package io.millrace.morphline.command.tree;

import com.google.common.base.Splitter;
import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.MorphlineRuntimeException;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;

/** Copies the values at paths such as {@code /a/b[]/c} from an attached tree into fields. */
abstract class ExtractPaths<T> extends BaseCommand {
  private static final String EACH = "[]";

  /** A null step stands for each element of an array. */
  private record Extraction(String field, @Nullable String[] steps) {}

  private final Class<T> type;
  private final List<Extraction> extractions = new ArrayList<>();
  private final boolean flatten;

  ExtractPaths(Site site, Class<T> type) {
    super(site);
    this.type = type;
    flatten = getConfigs().getBoolean(getConfig(), "flatten", true);
    for (Map.Entry<String, Object> path :
        getConfigs().getEntrySet(getConfigs().getConfig(getConfig(), "paths"))) {
      extractions.add(new Extraction(path.getKey(), steps(path.getValue().toString().trim())));
    }
    validateArguments();
  }

  /** The member of an object, if this is an object and has it. */
  abstract @Nullable T member(T node, String name);

  /** The elements, if this is an array. */
  abstract @Nullable Iterable<? extends @Nullable T> elements(T node);

  /** The elements or members, if this is an array or object. */
  abstract @Nullable Iterable<? extends @Nullable T> children(T node);

  /** What a field holds for a node with no children. */
  abstract @Nullable Object scalar(T node);

  /** Whether an attachment is the root of such a tree. */
  abstract boolean isRoot(@Nullable Object body);

  private static @Nullable String[] steps(String path) {
    if (path.contains("//")) {
      throw new IllegalArgumentException("no support for the descendant axis `//` in " + path);
    }
    List<@Nullable String> steps = new ArrayList<>();
    for (String step : Splitter.on('/').trimResults().split(StringUtils.strip(path, "/"))) {
      boolean each = step.endsWith(EACH);
      if (!step.equals(EACH)) {
        steps.add(each ? step.substring(0, step.length() - EACH.length()) : step);
      }
      if (each) {
        steps.add(null);
      }
    }
    return steps.toArray(new String[0]);
  }

  @Override
  protected final boolean doProcess(Record input) {
    Object body = input.getFirstValue(Fields.ATTACHMENT_BODY);
    if (!isRoot(body)) {
      throw new MorphlineRuntimeException(
          "the record has no parsed attachment; put the matching reader before this command");
    }
    Record output = flow.writable(input);
    for (Extraction extraction : extractions) {
      walk(type.cast(body), extraction, 0, output);
    }
    return super.doProcess(output);
  }

  private void walk(@Nullable T start, Extraction extraction, int from, Record output) {
    @Nullable String[] steps = extraction.steps();
    T node = start;
    for (int i = from; i < steps.length && node != null; i++) {
      String step = steps[i];
      if (step != null) {
        node = member(node, step);
        continue;
      }
      Iterable<? extends @Nullable T> elements = elements(node);
      if (elements == null) {
        return;
      }
      if (i + 1 < steps.length) {
        for (T element : elements) {
          walk(element, extraction, i + 1, output);
        }
        return;
      }
    }
    add(node, extraction.field(), output);
  }

  private void add(@Nullable T node, String field, Record output) {
    if (node == null) {
      return;
    }
    Iterable<? extends @Nullable T> children = children(node);
    if (children != null && flatten) {
      for (T child : children) {
        add(child, field, output);
      }
      return;
    }
    Object value = children == null ? scalar(node) : node;
    if (value != null) {
      output.put(field, value);
    }
  }
}
