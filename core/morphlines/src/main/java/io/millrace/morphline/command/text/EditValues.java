package io.millrace.morphline.command.text;

import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;

/** Removes or replaces the listed values of the listed fields. */
public final class EditValues extends BaseCommand {
  private final Blacklist names;
  private final Blacklist values;
  private final @Nullable String replacement;

  private EditValues(Site site, boolean replaces) {
    super(site);
    names = new Blacklist(getConfigs(), getConfig(), "name", Blacklist.NAMES_CACHED);
    values = new Blacklist(getConfigs(), getConfig(), "value", 0);
    replacement = replaces ? getConfigs().getString(getConfig(), "replacement") : null;
    validateArguments();
  }

  public static EditValues removing(Site site) {
    return new EditValues(site, false);
  }

  public static EditValues replacing(Site site) {
    return new EditValues(site, true);
  }

  @Override
  protected boolean doProcess(Record record) {
    for (String name : names.fieldsOf(record)) {
      List<Object> field = record.getFields().get(name);
      if (replacement == null) {
        field.removeIf(value -> values.has(value.toString()));
      } else {
        field.replaceAll(value -> values.has(value.toString()) ? replacement : value);
      }
    }
    return super.doProcess(record);
  }
}
