use super::*;

fn header(board: &str, parts: u32) -> Header {
    Header { statement: Statement { board: board.into(), ..Statement::default() }, parts, ..Header::default() }
}

fn start(folder: &Path, header: &Header) -> Journal {
    Journal::create(folder, header).unwrap();
    Journal::open(folder, &header.statement).unwrap().unwrap()
}

fn record(part: u32) -> Record {
    Record::empty(PartName::Whole(part), 9)
}

fn log_in(folder: &Path) -> PathBuf {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).find(|path| !path.ends_with(HEADER)).unwrap()
}

fn read_new(journal: &mut Journal) -> Result<Vec<Record>, Error> {
    let mut records = Vec::new();
    journal.read_new(|record| {
        records.push(record);
        Ok::<_, Error>(())
    })?;
    Ok(records)
}

#[test]
fn a_log_that_is_cut_or_changed_at_any_byte_gives_only_records_that_were_written() {
    let folder = tempfile::tempdir().unwrap();
    let header = header("1 2/0 3", 8);
    let written = [record(1), record(2)];
    let mut writer = start(folder.path(), &header);
    written.iter().for_each(|record| writer.append(record).unwrap());
    let path = log_in(folder.path());
    let whole = fs::read(&path).unwrap();
    let open = || Journal::open(folder.path(), &header.statement).unwrap().unwrap();
    for at in 0..whole.len() {
        fs::write(&path, &whole[..at]).unwrap();
        let mut reader = open();
        let (before, after) = written.split_at((at + 1) / (whole.len() / 2));
        assert_eq!(read_new(&mut reader).unwrap(), before);
        // A reader that met the log in the middle of a write gets the rest later, and nothing twice.
        fs::write(&path, &whole).unwrap();
        assert_eq!(read_new(&mut reader).unwrap(), after);

        let mut changed = whole.clone();
        changed[at] ^= 1;
        fs::write(&path, changed).unwrap();
        let records = read_new(&mut open()).unwrap();
        assert!(records.len() < 2 && records.iter().all(|record| written.contains(record)), "byte {at}");
    }
}

#[test]
fn a_process_reads_the_records_of_others_and_not_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let [mut ours, mut theirs] = [(); 2].map(|()| start(folder.path(), &header("1 2/0 3", 8)));
    ours.append(&record(1)).unwrap();
    theirs.append(&record(2)).unwrap();
    assert_eq!(read_new(&mut ours).unwrap(), [record(2)]);
}

#[test]
fn the_first_header_stands() {
    let folder = tempfile::tempdir().unwrap();
    start(folder.path(), &header("1 2/0 3", 8));
    assert_eq!(start(folder.path(), &header("1 2/0 3", 16)).header.parts, 8);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn another_proofs_header_or_log_is_refused_by_name() {
    let [ours, theirs] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut journal = start(ours.path(), &header("1 2/0 3", 8));
    let refusal = Journal::open(ours.path(), &header("1 0/3 2", 8).statement).err().unwrap();
    assert!(refusal.to_string().ends_with("is of another board, 1 2/0 3"), "{refusal}");

    start(theirs.path(), &header("1 2/0 3", 16)).append(&record(1)).unwrap();
    fs::copy(log_in(theirs.path()), ours.path().join("parts-copied")).unwrap();
    assert!(read_new(&mut journal).unwrap_err().to_string().contains("parts-copied belongs to another journal"));
}
