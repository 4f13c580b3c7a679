import type { VNode } from "preact";
import type { ListForm } from "../state/listing";
import { useCopy } from "./clipboard";
import { useModel } from "./context";
import { Dialog, Field, options, Select } from "./controls";
import { NoticeBar } from "./notice-bar";
import * as words from "./words";

/** A browser takes seconds to lay out a much longer text. */
const MOST_SHOWN = 100_000;

const FORMS: Record<ListForm, string> = { ...words.NOTATIONS, link: "A link to the puzzle with its moves" };

export function ListingDialog(): VNode {
  const { games, listing, notices } = useModel();
  const { solution, length } = games.current.value;
  const text = listing.text.value;
  const { copied, copy } = useCopy(() =>
    notices.fail("The browser keeps this page from the clipboard. Select the text to copy it."),
  );
  const caption = solution ? words.verdict(solution) : `${words.moves(length)} from the start`;
  return (
    <Dialog
      title={solution ? "The solution" : "The moves"}
      action={copied ? "Copied" : "Copy"}
      disabled={text === ""}
      submit={() => copy(text)}
      close={() => listing.close()}
      notice={<NoticeBar />}
    >
      <Field label="Written as">
        <Select value={listing.form.value} choose={(form) => listing.open(form)}>
          {options(Object.keys(FORMS) as ListForm[], (form) => FORMS[form])}
        </Select>
      </Field>
      <Field label={text.length > MOST_SHOWN ? `${caption}. Copy takes more than is shown here` : caption}>
        <textarea readOnly value={text.slice(0, MOST_SHOWN)} />
      </Field>
    </Dialog>
  );
}
