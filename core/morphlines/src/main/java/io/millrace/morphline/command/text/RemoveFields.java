package io.millrace.morphline.command.text;

import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import org.kitesdk.morphline.api.Record;

/** Removes the fields whose names are listed. */
public final class RemoveFields extends BaseCommand {
  private final Blacklist names;

  public RemoveFields(Site site) {
    super(site);
    names = new Blacklist(getConfigs(), getConfig(), "", Blacklist.NAMES_CACHED);
    validateArguments();
  }

  @Override
  protected boolean doProcess(Record record) {
    names.fieldsOf(record).forEach(record::removeAll);
    return super.doProcess(record);
  }
}
